"""Parse JSON that a person or an agent wrote, such as a settings file.

It opens no file: callers pass the bytes or text. Config, routing, the vault and the faces all use
it, so it is in the model, which each may import. An error names the input and says what to correct.
"""

import json
from typing import Any

from chorus.errors import ConfigError, UsageError


def parse_json(data: bytes | str, name: str, failure: type[UsageError] = ConfigError) -> Any:
    """Parse JSON. A problem raises `failure`, with a message that calls the input `name`."""
    try:
        return json.loads(data.removeprefix("\ufeff") if isinstance(data, str) else data)
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}"
    except UnicodeDecodeError:
        problem = "is not saved as UTF-8"
    except (RecursionError, ValueError):
        problem = "is nested too deeply or holds too long a number"
    raise failure(f"{name} {problem}. Correct it and try again.")


def without_fence(text: str) -> str:
    """Return what stands inside a Markdown code fence, in which models often put their JSON."""
    lines = text.strip("\ufeff \t\r\n").split("\n")
    is_fenced = len(lines) > 2 and lines[0].startswith("```") and not lines[-1].strip("` ")
    return "\n".join(lines[1:-1]) if is_fenced else text


def parse_object(data: bytes, name: str) -> dict[str, Any]:
    """Parse a settings file. An empty one sets nothing, and its keys may be in any case."""
    settings = parse_json(data, name) if data.strip(b"\xef\xbb\xbf \t\r\n") else {}
    return lower_keys(settings, name)


def lower_keys(value: object, name: str, failure: type[UsageError] = ConfigError) -> dict[str, Any]:
    """Check that a JSON value is an object, and return it with its keys in lower case."""
    if not isinstance(value, dict):
        raise failure(f'{name} must be a JSON object, like {{"name": "value"}}. Correct it.')
    return {str(key).strip().lower(): item for key, item in value.items()}
