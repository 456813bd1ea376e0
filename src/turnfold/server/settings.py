"""What a server is started with."""

from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from turnfold.errors import InputError

MEGABYTE = 1024 * 1024


@dataclass(frozen=True, kw_only=True)
class Settings:
    budget: int
    upstream: str | None = None
    """The provider's base URL. Without one there is no proxy."""
    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    shadow: bool = False
    max_body_bytes: int = 32 * MEGABYTE
    rate_limit: int = 12_000
    """Requests a minute from one address. It is about all that a replica can serve, since that may be a balancer's."""

    def __post_init__(self) -> None:
        if self.upstream is not None and not _is_base_url(self.upstream):
            raise InputError(
                "--upstream must be a base URL with no password or query, such as https://api.openai.com/v1"
            )

    @property
    def needs_token(self) -> bool:
        return bool(self.token) or not is_loopback(self.host)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _is_base_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return has_address and not (parts.query or parts.fragment or "@" in parts.netloc)
