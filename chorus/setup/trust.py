"""Carry out `chorus trust`: accept the self-signed certificate of a Local REST API server.

It is saved in this machine's state folder. This is set-up, since a vault on that server cannot be
reached while its certificate is refused.
"""

import hashlib
import ssl
from dataclasses import dataclass

from chorus import wiring
from chorus.config import Config
from chorus.errors import ConfigError, NeedsConfirmation
from chorus.ops.result import Result


@dataclass(frozen=True)
class Trusted(Result):
    path: str
    fingerprint: str  # SHA-256


def trust(config: Config, *, yes: bool) -> Trusted:
    """Fetch and save the server's certificate. Replacing a different one needs `yes`."""
    if not (config.endpoint or "").lower().startswith("https:"):
        raise ConfigError(
            "There is no HTTPS endpoint to trust. Pass --endpoint https://HOST:27124."
        )
    config = config._replace(backend="rest")
    certificate = wiring.fetch_certificate(config)
    fingerprint = hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate)).digest().hex(":").upper()
    file = config.trusted_file
    if not yes and file.exists() and file.read_text(encoding="ascii") != certificate:
        raise NeedsConfirmation(
            f"The server's certificate has changed, to {fingerprint}. "
            "If its host confirms that, run this again with --yes."
        )
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(certificate, encoding="ascii")
    return Trusted(str(file), fingerprint)
