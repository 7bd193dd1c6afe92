"""Send HTTP requests to Obsidian's Local REST API, to read, write, delete and list files.

It uses only the few requests that mean the same in versions 3 to 5 of the plugin.
"""

import json
import random
import time
import unicodedata
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx

from chorus.config import Config
from chorus.errors import AuthFailed, ConfigError, LimitExceeded, StorageError, Unreachable
from chorus.model.paths import MARKER, check_inside, is_hidden
from chorus.model.text import one_line
from chorus_adapters.rest import tls

# Every request may be repeated, so a dropped connection or a brief failure is tried again.
_ATTEMPTS = 6
_UNAVAILABLE = (429, 502, 503, 504)  # HTTP statuses that start an outage if they persist
_CONNECT_SECONDS = 5
_UNPARSED_PAUSES = (0.1, 0.4, 1.5)  # seconds to wait for Obsidian to finish parsing a note
_LARGEST_ANSWER = 256 * 2**20  # bytes
_BYTES, _TEXT = "application/octet-stream", "text/markdown; charset=utf-8"


class Response(NamedTuple):
    status: int
    data: bytes
    is_json: bool


class RestClient:
    """The client talks to one server.

    An *outage* begins when a request raises `Unreachable`. That error is kept in `outage`, and the
    store sends no more requests while it is set.
    """

    def __init__(self, config: Config) -> None:
        if not config.endpoint or not config.key:
            raise ConfigError(
                "The REST backend needs an endpoint and a key. Set CHORUS_BASE and CHORUS_KEY, "
                "or run `chorus config set --endpoint URL --key -`."
            )
        self.outage: Unreachable | None = None
        self.key = config.key
        self._endpoint = config.endpoint
        self._timeout = config.timeout
        self._clock_offset: float | None = None  # None until the server has answered
        self._http = tls.connection(config.endpoint, tls.context(config))
        self._http.headers["Authorization"] = f"Bearer {config.key}"
        self._http.timeout = httpx.Timeout(
            config.timeout, connect=min(config.timeout, _CONNECT_SECONDS)
        )

    def close(self) -> None:
        self._http.close()

    def now(self) -> float:
        """Return the time on the server's clock, to the second. All members share that clock."""
        if self._clock_offset is None:
            self.check_connection()
        return time.time() + (self._clock_offset or 0)

    def recover_from_hang(self) -> bool:
        """Clear the outage if only one request hung, and return whether the server is reachable.

        Version 3 of the plugin never answers a request that it fails on.
        """
        if self.outage and self.outage.facts["hung"]:
            with suppress(Unreachable):
                self.get(MARKER)
                self.outage = None
        return self.outage is None

    def check_connection(self) -> None:
        """Check the connection and the key.

        The status cannot tell, since a wrong key gets 200 too.
        """
        greeting = self._json(self._send("GET", "/"), dict)
        if not greeting.get("authenticated"):
            raise self._wrong_key()

    def get(self, path: str, limit: int | None = None) -> bytes | None:
        """Return a file's bytes, or None if there is no such file."""
        answer = self._send("GET", _address(path), limit=limit)
        # 400 is a path beneath a file, and JSON is a folder's listing.
        is_listing = answer.status == 200 and answer.is_json and not path.lower().endswith(".json")
        if answer.status in (400, 404) or is_listing:
            return None
        return self._require_success(answer, path).data

    def put(self, path: str, data: bytes) -> None:
        """Write a file, as text where that is safe and otherwise as bytes.

        Text reaches Obsidian's index at once, but loses a BOM and fails on unindexed files.
        """
        is_text = not is_hidden(path) and _is_utf8_without_bom(data)
        answer = self._send("PUT", _address(path), data, _TEXT if is_text else _BYTES)
        if answer.status == 500 and is_text and data:
            answer = self._send("PUT", _address(path), data, _BYTES)
        if answer.status == 404:
            raise StorageError(
                f"The server will not create {path}: it reads a folder called heading, block or "
                "frontmatter as a command. Rename that folder."
            )
        self._require_success(answer, path)

    def delete(self, path: str) -> None:
        answer = self._send("DELETE", _address(path) + "?permanent=true")
        if answer.status != 404:
            self._require_success(answer, path)

    def names(self, folder: str) -> list[str]:
        """List a folder. The server answers 404 for an empty one as for a missing one."""
        answer = self._send("GET", f"{_address(folder)}/" if folder else "/vault/")
        if answer.status in (400, 404):
            return []
        return [str(name) for name in self._json(answer, dict).get("files", ())]

    def stamps(self) -> dict[str, str]:
        """Return the stamp (size and modification time) of every note, with one request."""
        notes = self._json(self._search_all(), list)
        try:
            return {
                note["filename"]: f"{note['result']['size']} {note['result']['mtime']}"
                for note in notes
            }
        except (KeyError, TypeError):
            raise self._wrong_server() from None

    def _search_all(self) -> Response:
        """Ask for every note's stamp, and wait a little if Obsidian is still reading a note.

        Before version 3.4.3, the plugin fails the whole search while one note is unparsed.
        """
        logic = "application/vnd.olrapi.jsonlogic+json"
        for pause in (0, *_UNPARSED_PAUSES):
            time.sleep(pause)
            answer = self._send("POST", "/search/", b'{"var":"stat"}', logic)
            if answer.status < 400 or b"Cannot read propert" not in answer.data:
                return answer
        raise StorageError(
            "The server cannot list the notes while Obsidian is still reading one. Try again in "
            "a moment, or update its Local REST API plugin to 3.4.3 or newer."
        )

    def _send(
        self, method: str, address: str, data: bytes = b"", kind: str = "", limit: int | None = None
    ) -> Response:
        """Send a request, and repeat it after a dropped connection or a server error.

        `kind` is the content type of `data`, and `limit` the most bytes of a file to accept.
        A timeout is not repeated: it starts an outage at once.
        """
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                answer = self._send_once(method, address, data, kind, limit)
                is_server_error = answer.status in (500, *_UNAVAILABLE)
                if not is_server_error or attempt == _ATTEMPTS:
                    return self._checked(answer)
            except httpx.TimeoutException:
                raise self._record_outage(
                    f"did not answer within {self._timeout:g} s", hung=True
                ) from None
            except httpx.InvalidURL:
                raise ConfigError(
                    f"{self._endpoint} is not a usable address. Correct it."
                ) from None
            except httpx.RequestError as error:
                tls.raise_if_untrusted(error, self._endpoint)
                if isinstance(error, httpx.ConnectError) and attempt > 1:
                    raise self._record_outage("cannot be reached") from None
            time.sleep(random.uniform(0, 0.005 * 2**attempt))
        raise self._record_outage("keeps dropping the connection")

    def _send_once(
        self, method: str, address: str, data: bytes, kind: str, limit: int | None
    ) -> Response:
        """Send a request once, and read the answer within a limit of size and time."""
        request: dict[str, Any] = (
            {"content": data, "headers": {"Content-Type": kind}} if kind else {}
        )
        deadline = time.monotonic() + 10 * self._timeout
        with self._http.stream(method, self._endpoint + address, **request) as response:
            body = bytearray()
            most = limit if limit is not None and response.is_success else _LARGEST_ANSWER
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > most:
                    raise LimitExceeded(
                        f"A file is larger than the limit of {most / 2**20:.3g} MB."
                    )
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("The answer only trickles.")
        self._set_clock_offset(response.headers.get("Date", ""))
        is_json = response.headers.get("Content-Type", "").startswith("application/json")
        return Response(response.status_code, bytes(body), is_json)

    def _set_clock_offset(self, date_header: str) -> None:
        """Record how far the server's clock is ahead of this machine's."""
        date = parsedate_tz(date_header)
        if date:
            # The header is cut to whole seconds, so it is half a second early on average.
            self._clock_offset = mktime_tz(date) + 0.5 - time.time()
        elif self._clock_offset is None:
            self._clock_offset = 0.0

    def _checked(self, answer: Response) -> Response:
        """Raise for an answer that means a wrong key, an outage or a redirect."""
        if answer.status in (401, 403):
            raise self._wrong_key()
        if answer.status in _UNAVAILABLE:
            raise self._record_outage(f"is unavailable ({answer.status})")
        if 300 <= answer.status < 400:
            raise ConfigError(
                f"{self._endpoint} redirects elsewhere, and the key follows no redirect. "
                "Set the endpoint to the server's final address."
            )
        return answer

    def _require_success(self, answer: Response, what: str) -> Response:
        if answer.status >= 400:
            said = one_line(answer.data.decode(errors="replace").replace(self.key, "…"))[:200]
            raise StorageError(
                f"The server failed on {what} ({answer.status} {said}). Look at Obsidian there."
            )
        return answer

    def _json(self, answer: Response, shape: type) -> Any:
        """Parse an answer as JSON of the type `shape`. Any other means the wrong kind of server."""
        if answer.status == 404:
            raise self._wrong_server()
        try:
            value = json.loads(self._require_success(answer, "a listing").data)
        except ValueError:
            value = None
        if not isinstance(value, shape):
            raise self._wrong_server()
        return value

    def _record_outage(self, how: str, *, hung: bool = False) -> Unreachable:
        """Record an outage, and return its error. `hung` means that a request timed out."""
        self.outage = Unreachable(
            f"The server at {self._endpoint} {how}. Check that Obsidian is open there.", hung=hung
        )
        return self.outage

    def _wrong_key(self) -> AuthFailed:
        return AuthFailed(
            f"The server at {self._endpoint} refused the key. Copy it again from the Local REST "
            "API settings in Obsidian, and run `chorus config set --key -`."
        )

    def _wrong_server(self) -> ConfigError:
        return ConfigError(
            f"{self._endpoint} is not Obsidian's Local REST API. Check the endpoint."
        )


def _is_utf8_without_bom(data: bytes) -> bool:
    return data.decode("utf-8-sig", "ignore").encode() == data


def _address(path: str) -> str:
    """Return a file's URL path, after checking that it lies in the vault.

    Older versions of the plugin do not keep a path inside the vault themselves.
    """
    check_inside(path)
    return "/vault/" + quote(unicodedata.normalize("NFC", path), errors="replace")
