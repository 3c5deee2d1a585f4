"""Configuration, read from `ASCERTAIN_*` environment variables."""

import ipaddress
import re
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from app.errors import InvalidError

Network = ipaddress.IPv4Network | ipaddress.IPv6Network | str


def _networks(text: str) -> list[Network]:
    return [_network(entry) for entry in text.lower().replace(",", " ").split()]


def _network(entry: str) -> Network:
    try:
        return ipaddress.ip_network(entry, strict=False)
    except ValueError:
        if re.fullmatch(r"[\w.-]+", entry, re.ASCII):
            return entry.removesuffix(".")
    raise InvalidError(
        f"ASCERTAIN_ALLOWED_NETWORKS holds {entry}. It takes host names, addresses and networks, "
        "with no scheme or port: moodle.internal,10.0.0.0/8"
    )


def _default_database() -> str:
    folder = user_data_path("ascertain", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return f"sqlite:///{folder / 'ascertain.db'}"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ASCERTAIN_", env_ignore_empty=True, frozen=True)

    database_url: str = Field(default_factory=_default_database)
    public_url: str = "http://127.0.0.1:8000"
    scheduler: str | None = None
    study_workers: int | None = Field(default=None, ge=1)
    rate_factor: float = Field(default=1, ge=0, allow_inf_nan=False)
    allowed_networks: str = ""
    outgoing_proxy: str | None = None
    trusted_proxies: str = ""

    @field_validator("public_url")
    @classmethod
    def _is_an_origin(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
            raise InvalidError(
                f"The public address {url} needs a scheme and a host, and no path: https://tests.example.org"
            )
        return f"{parts.scheme}://{parts.netloc}"

    @field_validator("allowed_networks")
    @classmethod
    def _are_networks(cls, text: str) -> str:
        _networks(text)
        return text

    @field_validator("outgoing_proxy")
    @classmethod
    def _is_a_proxy(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"https?://(\S+@)?([\w.-]+|\[[\da-f:]+\])(:\d+)?/?", url):
            raise InvalidError("ASCERTAIN_OUTGOING_PROXY must look like http://proxy.example.org:3128.")
        return url

    @field_validator("trusted_proxies")
    @classmethod
    def _are_addresses(cls, text: str) -> str:
        try:
            return ",".join(str(ipaddress.ip_network(entry, strict=False)) for entry in text.replace(",", " ").split())
        except ValueError:
            raise InvalidError("ASCERTAIN_TRUSTED_PROXIES takes addresses and networks: 127.0.0.1,10.0.0.0/8") from None

    @property
    def is_secure(self) -> bool:
        return self.public_url.startswith("https:")

    @property
    def allowed(self) -> list[Network]:
        """The private hosts and networks that may be called."""
        return _networks(self.allowed_networks)

    @property
    def is_loopback(self) -> bool:
        """Whether links to the public address open on this computer only."""
        host = urlsplit(self.public_url).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost" or host.endswith(".localhost")
