"""Run the `chorus` command: parse the arguments, call the API, and print the result or error."""

import os
import sys

from chorus.cli import output
from chorus.cli.parser import parse
from chorus.errors import ChorusError, StorageError
from chorus.trace import tracing


def main(words: list[str]) -> int:
    """Run a command line, given without the program's name, and return its exit status."""
    output.use_utf8()
    try:
        status = _run(words)
        # A hook exits with 0 even if it is mistyped: to Claude Code, status 2 blocks the event.
        return 0 if words[:1] == ["hook"] else status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _run(words: list[str]) -> int:
    # An error in parsing must come out as JSON too, so look for the flag first.
    before_text = words[: words.index("--")] if "--" in words else words
    as_json = "--json" in before_text
    try:
        command, args = parse(words)
        args.json = args.json or getattr(args, "format", None) == "json"
        as_json = args.json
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
