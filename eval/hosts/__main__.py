"""Start, join and sync through real servers on loopback, each command a process of its own.

    python -m eval.hosts [CASE ...]

It needs git 2.45+, OpenSSH 9.8+ with `sshd`, `gitea`, `openssl` and `actionlint` on the PATH.
Run it as an ordinary user with a login shell: Gitea refuses root, and ssh logs in as that user.
"""

import argparse
import platform
import sys
import tempfile
from pathlib import Path

from eval.hosts import cases
from eval.hosts.machine import Machine
from eval.hosts.servers import USERS, gitea, openssh, output
from eval.scenarios import Failed


def main() -> int:
    names = [case.__name__ for case in (*cases.ON_OPENSSH, *cases.ON_GITEA)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(names)}")
    wanted = parser.parse_args().cases or names
    if unknown := set(wanted) - set(names):
        parser.error(f"no such case: {', '.join(unknown)}")
    print(f"Python {platform.python_version()}", output("git", "--version"), sep="\n")
    print(output("ssh", "-V"), output("gitea", "--version"), sep="\n")
    failures = 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for start, all_cases in ((openssh, cases.ON_OPENSSH), (gitea, cases.ON_GITEA)):
            with start(folder / start.__name__) as server:
                for case in (case for case in all_cases if case.__name__ in wanted):
                    try:
                        case(server, *(Machine(folder / case.__name__, user) for user in USERS))
                        print(f"ok      {case.__name__}", flush=True)
                    except (Failed, RuntimeError) as failure:
                        failures += 1
                        print(f"FAILED  {case.__name__}: {failure}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
