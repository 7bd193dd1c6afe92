"""Run the `chorus` command: parse the arguments, call the API, and print the result or error."""

import os
import sys

from chorus.cli import output
from chorus.cli.parser import parse
from chorus.errors import ChorusError, StorageError
from chorus.trace import tracing


def main(words: list[str]) -> int:
    output.use_utf8()
    try:
        status = _run(words)
        # Even for a mistyped hook: Claude Code takes status 2 as an order to go on.
        return 0 if words[:1] == ["hook"] else status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _run(words: list[str]) -> int:
    as_json = "--json" in (words[: words.index("--")] if "--" in words else words)
    try:
        command, args = parse(words)
        as_json = args.json = args.json or getattr(args, "format", None) == "json"
        with tracing(args.trace):
            result = command.run(args)
    except ChorusError as error:
        return output.fail(error, as_json)
    except BrokenPipeError:
        raise
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        message = f"{error.strerror or error}{where}. Check its permissions and the free space."
        return output.fail(StorageError(message), as_json)
    if result is None:
        return 0
    output.report(result, lambda: command.show(result, args), args.json)
    return command.status(result)
