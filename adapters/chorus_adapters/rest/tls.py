"""Connect to the server over TLS, and fetch its self-signed certificate for `chorus trust`.

`client.py` gets its HTTP connection here, also for a plain `http://` endpoint. When TLS fails,
this file words the error and its fix.
"""

import ssl

import httpx

from chorus import lazy
from chorus.config import Config
from chorus.errors import ConfigError, Unreachable, Untrusted

_EXPIRED, _WRONG_NAME = {9, 10}, {62, 64}  # OpenSSL's verification codes
_THIS_MACHINE = lazy.pattern(r"(?i)https?://(127(\.\d+){3}|localhost|\[::1\])([:/]|$)")


def connection(endpoint: str, verify: ssl.SSLContext | bool) -> httpx.Client:
    """Return an HTTP client for the endpoint.

    A proxy that the environment names is not used for an endpoint on this machine, since
    `localhost` would then mean the proxy's own machine.
    """
    try:
        return httpx.Client(
            verify=verify, follow_redirects=False, trust_env=not _THIS_MACHINE.match(endpoint)
        )
    except (ImportError, ValueError, httpx.InvalidURL):
        raise ConfigError(
            "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY cannot be used. "
            "Name an http:// proxy there, or none."
        ) from None


def context(config: Config) -> ssl.SSLContext | bool:
    """Return how to verify the server's certificate, or False if checking is off."""
    if config.verify is False:
        return False
    try:
        return ssl.create_default_context(cafile=config.certificate)
    except OSError:
        raise ConfigError(
            f"{config.certificate} is not a certificate file. Correct CHORUS_VERIFY, "
            "or run `chorus trust`."
        ) from None


def raise_if_untrusted(error: BaseException | None, endpoint: str) -> None:
    """Raise a clear error if a failed request was caused by TLS."""
    while error is not None and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    if isinstance(error, ssl.SSLCertVerificationError):
        raise Untrusted(f"The certificate of {endpoint} {_problem(error.verify_code)}") from None
    if getattr(error, "reason", None) in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
        raise ConfigError(f"{endpoint} does not speak TLS. Check its port: HTTPS is on 27124.")


def _problem(code: int) -> str:
    """Say what is wrong with a certificate and what to do, from OpenSSL's verification code."""
    if code in _EXPIRED:
        return (
            "has expired, or is not valid yet. Re-generate it in the Local REST API settings in "
            "Obsidian, then run `chorus trust`."
        )
    if code in _WRONG_NAME:
        return (
            "is for another name. Use 127.0.0.1 and not localhost, or add this host to the "
            "certificate in the plugin's settings."
        )
    return "is not trusted. If it is the plugin's own, self-signed one, run `chorus trust`."


def fetch_certificate(endpoint: str, timeout: float) -> str:
    """Download the server's certificate. This cannot be verified, so the key is not sent."""
    try:
        with connection(endpoint, verify=False) as http:
            text = http.get(f"{endpoint}/obsidian-local-rest-api.crt", timeout=timeout).text
        ssl.create_default_context(cadata=text.strip() or "none")
    except httpx.RequestError:
        raise Unreachable(f"{endpoint} cannot be reached. Check that Obsidian is open.") from None
    except (ssl.SSLError, TypeError, httpx.InvalidURL):
        raise ConfigError(f"{endpoint} offers no certificate. Check the endpoint.") from None
    return text.strip().replace("\r\n", "\n") + "\n"
