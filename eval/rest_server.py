"""A stand-in for Obsidian's Local REST API over HTTPS on loopback. It is not Obsidian.

It serves a folder through the routes that CHORUS uses, with the quirks of each version, and
answers 501 to the routes that differ between versions. Tests set its faults.
"""

import contextlib
import ipaddress
import json
import os
import socket
import ssl
import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

VERSIONS = ("3.2.0", "4.1.7", "5.1.0")
# What a fault may answer instead of a status: close the connection before or after the work.
DROP, LOSE_ANSWER = "drop", "lose the answer"


def make_certificate(folder, days_left):
    """Self-signed, marked as an authority, and for 127.0.0.1 alone, as the plugin's is."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Obsidian Local REST API")])
    end = datetime.now(UTC) + timedelta(days_left)
    loopback = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    usage = x509.KeyUsage(True, False, False, False, False, True, False, False, False)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, end - timedelta(366), end)
        .add_extension(x509.BasicConstraints(True, None), True)
        .add_extension(usage, True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        .add_extension(x509.SubjectAlternativeName([loopback]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "server.key").write_bytes(secret)
    (folder / "server.crt").write_bytes(certificate.public_bytes(pem))
    return folder / "server.crt", folder / "server.key"


class RestServer:
    def __init__(self, root, version="5.1.0", days_left=365, scheme="https"):
        root.mkdir(parents=True, exist_ok=True)
        self.root, self.version, self.scheme = root, version, scheme
        self.key = os.urandom(32).hex()
        self.certificate, secret = make_certificate(root.parent, days_left)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(self.certificate, secret)
        self.port = 0
        self.requests = []  # (method, path, whether it carried a key)
        self.fault = lambda method, path: None
        self.lag = 0  # seconds until a new file is in Obsidian's index
        self.unindexed = {}
        self.unparsed_searches = 0  # how many more fail, as before 3.4.3 while a note is unparsed
        self.stale = {}  # by path, a stat that the search reports instead of the file's
        self.date = lambda: formatdate(usegmt=True)  # None leaves the header out
        self.protocol = "HTTP/1.1"
        self.turn = threading.Lock()  # Obsidian has one thread.

    @property
    def settings(self):
        endpoint = f"{self.scheme}://127.0.0.1:{self.port}"
        return {"endpoint": endpoint, "key": self.key, "verify": str(self.certificate)}

    @property
    def variables(self):
        return dict(
            zip(("CHORUS_BASE", "CHORUS_KEY", "CHORUS_VERIFY"), self.settings.values(), strict=True)
        )

    def __enter__(self):
        self.http = _Listener(("127.0.0.1", self.port), _Handler)
        self.http.obsidian, self.port = self, self.http.server_port
        threading.Thread(target=self.http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.http.shutdown()
        self.http.server_close()

    @contextlib.contextmanager
    def outage(self):
        self.__exit__()
        yield
        self.__enter__()

    def is_indexed(self, path):
        return "/." not in f"/{path}" and self.unindexed.get(path, 0) <= time.monotonic()

    def indexed(self, folder=""):
        files = (f for f in (self.root / folder).rglob("*") if f.is_file())
        return [p for f in files if self.is_indexed(p := f.relative_to(self.root).as_posix())]

    def answer(self, method, target, headers, body):
        address, _, query = target.partition("?")
        knows_key = headers.get("Authorization") == f"Bearer {self.key}"
        if address == "/":
            return 200, {"authenticated": knows_key, "versions": {"self": self.version}}
        if address == "/obsidian-local-rest-api.crt":
            return 200, self.certificate.read_bytes()
        if not knows_key:
            return 401, {"message": "Authorization required.", "errorCode": 40101}
        if (method, address) == ("POST", "/search/"):
            return self._search(headers.get("Content-Type"), body)
        path = unquote(address.removeprefix("/vault/"))
        if not address.startswith("/vault/") or ".." in path.split("/"):
            return 404, {}
        if method == "GET":
            return self._get(path)
        if method == "PUT":
            return self._put(path, headers.get("Content-Type"), body)
        return self._delete(path, query) if method == "DELETE" else (501, {})

    def _search(self, kind, body):
        if kind != "application/vnd.olrapi.jsonlogic+json" or json.loads(body) != {"var": "stat"}:
            return 400, {"errorCode": 40012}
        if self.unparsed_searches:
            self.unparsed_searches -= 1
            return 500, {"message": "Cannot read properties of null (reading 'frontmatter')"}
        stats = {
            p: (self.root / p).stat() for p in self.indexed() if p.endswith(".md")
        } | self.stale
        return 200, [
            {"filename": path, "result": {"mtime": stat.st_mtime_ns // 10**6, "size": stat.st_size}}
            for path, stat in stats.items()
        ]

    def _get(self, path):
        file, is_old = self.root / path, self.version < "4"
        if file.is_file():
            return 200, file.read_bytes()
        if any(parent.is_file() for parent in file.parents):
            return (404, {}) if is_old else (400, {"errorCode": 40054})
        prefix = f"{path.rstrip('/')}/".lstrip("/")
        names = {"".join(p.removeprefix(prefix).partition("/")[:2]) for p in self.indexed(prefix)}
        is_listed = (names and path == prefix) if is_old else (names or not path)
        return (200, {"files": sorted(names)}) if is_listed else (404, {})

    def _put(self, path, kind, body):
        file, is_text = self.root / path, (kind or "").startswith("text/")
        is_targeting = {"heading", "block", "frontmatter"} & set(path.split("/")[:-1])
        if is_targeting and self.version >= "4" and not file.exists():
            return 404, {}
        if is_text and self.version >= "5.1" and file.exists() and not self.is_indexed(path):
            return 500, {"message": "File already exists.", "errorCode": 50000}
        if not file.exists() and not (is_text and self.version >= "5.1"):
            self.unindexed[path] = time.monotonic() + self.lag
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(
            body.decode("utf-8-sig", "replace").encode() if is_text else body if kind else b"{}"
        )
        return 204, b""

    def _delete(self, path, query):
        needs_index = self.version >= "5" and query != "permanent=true"
        if not (self.root / path).is_file() or (needs_index and not self.is_indexed(path)):
            return 404, {}
        (self.root / path).unlink()
        return 204, b""


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128

    def finish_request(self, request, address):
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        with contextlib.suppress(OSError):
            is_secure = self.obsidian.scheme == "https"
            with self.obsidian.tls.wrap_socket(request, True) if is_secure else request as stream:
                super().finish_request(stream, address)


class _Handler(BaseHTTPRequestHandler):
    @property
    def protocol_version(self):
        return self.server.obsidian.protocol

    def respond(self):
        obsidian = self.server.obsidian
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        obsidian.requests.append((self.command, self.path, "Authorization" in self.headers))
        fault = obsidian.fault(self.command, unquote(self.path))
        status, answer = fault, {"message": f"It was sent {self.headers.get('Authorization')}"}
        if fault in (None, LOSE_ANSWER):
            with obsidian.turn:
                status, answer = obsidian.answer(self.command, self.path, self.headers, body)
        if fault in (DROP, LOSE_ANSWER):
            self.close_connection = True
            return
        is_file = isinstance(answer, bytes)
        data = answer if is_file else json.dumps(answer).encode()
        self.send_response_only(status)
        if date := obsidian.date():
            self.send_header("Date", date)
        self.send_header("Content-Type", "text/markdown" if is_file else "application/json")
        self.send_header("Content-Length", str(len(data)))
        if status == 307:
            self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_PUT = do_POST = do_DELETE = do_PATCH = respond  # noqa: N815

    def log_message(self, *_):
        pass
