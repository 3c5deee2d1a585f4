"""Configuration, read from `ASCERTAIN_*` environment variables."""

import ipaddress
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from app.errors import InvalidError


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

    @field_validator("public_url")
    @classmethod
    def _is_an_origin(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
            raise InvalidError(
                f"The public address {url} needs a scheme and a host, and no path: https://tests.example.org"
            )
        return f"{parts.scheme}://{parts.netloc}"

    @property
    def is_loopback(self) -> bool:
        """Whether links to the public address open on this computer only."""
        host = urlsplit(self.public_url).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost" or host.endswith(".localhost")
