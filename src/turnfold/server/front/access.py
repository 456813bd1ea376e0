"""Who a request is from, and what it may reach."""

import hmac
from base64 import b64decode
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from turnfold.errors import InputError
from turnfold.server.settings import Settings, is_loopback
from turnfold.sessions.callers import Caller, Identity

_CREDENTIAL_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")


def identity_in(headers: Headers) -> Identity:
    return Identity(_name(headers, "X-Turnfold-Session"), _name(headers, "X-Turnfold-User"))


def caller_of(headers: Headers, settings: Settings) -> Caller:
    """A key is the same caller in whichever header it travels. The server's own token is nobody's key."""
    secrets = {_secret(value) for name in _CREDENTIAL_HEADERS for value in headers.getlist(name)}
    return Caller.holding(secret for secret in secrets if secret and not _is_token(secret, settings))


def without_token(headers: Headers, settings: Settings) -> list[tuple[bytes, bytes]]:
    """A client that was given the token as its API key must not hand it to the provider."""
    if not settings.token:
        return headers.raw
    return [(name, value) for name, value in headers.raw if not _is_token(_secret(value.decode("latin-1")), settings)]


def check_origin(headers: Headers, settings: Settings) -> None:
    host, origin = headers.get("host", ""), headers.get("origin")
    is_foreign = origin is not None and origin.partition("://")[2].lower() != host.lower()
    is_embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if is_foreign or (is_embedded and headers.get("sec-fetch-mode") != "navigate"):
        raise HTTPException(403, "this server is closed to other web origins")
    # A page can point its own name at 127.0.0.1, and is then of the same origin.
    if not settings.needs_token and not is_loopback(_host_name(host)):
        raise HTTPException(403, "a server without a token answers only as localhost; set TURNFOLD_TOKEN")


def check_token(headers: Headers, settings: Settings) -> None:
    offered = (headers.get("x-turnfold-token", ""), _secret(headers.get("authorization", "")))
    if not settings.needs_token or any(_is_token(secret, settings) for secret in offered):
        return
    problem = "send the server's token as a bearer token, or in X-Turnfold-Token"
    if not settings.token:
        problem = "this address needs a token, and the server has none; start it with TURNFOLD_TOKEN set"
    # Basic makes a browser ask for the token, as the password.
    raise HTTPException(401, problem, {"WWW-Authenticate": 'Basic realm="turnfold"'})


def _is_token(secret: str, settings: Settings) -> bool:
    """A browser sends it as the password, after any name."""
    token, readings = (settings.token or "").encode(), (secret, secret.partition(":")[2])
    return bool(token) and any(hmac.compare_digest(each.encode("latin-1"), token) for each in readings)


def _secret(header: str) -> str:
    scheme, _, rest = header.strip().partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(rest).decode("latin-1")
    return rest.strip() if scheme.lower() == "bearer" else header.strip()


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _name(headers: Headers, header: str) -> str | None:
    """Most HTTP clients send ASCII only, so a name may be percent-encoded."""
    values = set(headers.getlist(header))
    if len(values) > 1:
        raise InputError(f"{header} is given twice, with different values")
    try:
        return unquote("".join(values).encode("latin-1").decode(), errors="strict").strip() or None
    except UnicodeDecodeError:
        raise InputError(f"{header} is not UTF-8") from None
