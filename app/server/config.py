"""How the server is set up. Flags beat the environment, which beats `.env`."""

import re
from collections.abc import Mapping
from ipaddress import ip_address
from pathlib import Path
from secrets import token_hex
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from minirag_core import InvalidInput

_BCRYPT = re.compile(r"\$2[aby]\$(0[4-9]|1\d)\$[./A-Za-z0-9]{21}[.Oeu][./A-Za-z0-9]{31}")


def _listed(value: Any) -> Any:
    return [each.strip() for each in value.split(",") if each.strip()] if isinstance(value, str) else value


def _accounts(value: Any) -> dict[str, str]:
    pairs = (each.partition(":") for each in _listed(value))
    accounts = {name: hashed.removeprefix("{bcrypt}") for name, _, hashed in pairs}
    if not all(name and _BCRYPT.fullmatch(hashed) for name, hashed in accounts.items()):
        raise ValueError("each account is NAME:HASH, with a bcrypt hash from: minirag hash-password NAME")
    return accounts


Listed = Annotated[list[str], BeforeValidator(_listed)]


class ServerConfig(BaseModel):
    """Each field's variable is its name in capitals."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    host: str = "127.0.0.1"
    port: int = Field(default=9621, ge=0, le=65535)
    workers: int = Field(default=1, ge=1, le=64)
    working_dir: Path | None = None
    input_dir: Path = Path("inputs")
    max_upload_size: ByteSize = Field(default=ByteSize(100 * 2**20), ge=1, le=900 * 2**20)  # SQL holds a value of 1 GB
    max_parallel_insert: int | None = Field(default=None, ge=1, le=64)
    track_ttl_hours: float = Field(default=24, gt=0, le=100_000)
    key: str = Field(
        default="", repr=False, validation_alias=AliasChoices("key", "minirag_api_key", "litegraf_api_key")
    )
    auth_accounts: Annotated[dict[str, str], BeforeValidator(_accounts)] = Field(default={}, repr=False)
    # Without one, tokens end when the server does.
    token_secret: str = Field(default_factory=lambda: token_hex(32), repr=False)
    token_expire_hours: float = Field(default=4, gt=0, le=100_000)
    whitelist_paths: Listed = []
    allowed_hosts: Listed = []
    cors_origins: Listed = []
    ssl: bool = False
    ssl_certfile: Path | None = None
    ssl_keyfile: Path | None = None
    log_level: Annotated[Literal["debug", "info", "warning", "error", "critical"], BeforeValidator(str.lower)] = "info"

    @property
    def needs_login(self) -> bool:
        return bool(self.key or self.auth_accounts)

    @property
    def is_local(self) -> bool:
        return is_loopback(self.host)

    def url(self, port: int) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.ssl_certfile else 'http'}://{host}:{port}"

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if not self.is_local and not self.needs_login:
            raise ValueError(
                f"serving on {self.host} would open the library to the network. Set --key or AUTH_ACCOUNTS"
            )
        if any("*" in each for each in (*self.cors_origins, *self.allowed_hosts)):
            raise ValueError(
                "CORS_ORIGINS and ALLOWED_HOSTS take exact names: with *, any web page could read the library"
            )
        files = (self.ssl_certfile, self.ssl_keyfile)
        if (self.ssl or any(files)) and not all(file and file.is_file() for file in files):
            raise ValueError("TLS needs the files --ssl-certfile and --ssl-keyfile")
        return self


def read_config(flags: Mapping[str, Any], variables: Mapping[str, str]) -> ServerConfig:
    names = {*ServerConfig.model_fields, "minirag_api_key", "litegraf_api_key"} - {"key"}
    given = {name: variables[name.upper()] for name in names if variables.get(name.upper())}
    try:
        return ServerConfig.model_validate(
            given | {name: each for name, each in flags.items() if each not in (None, "")}
        )
    except ValidationError as error:
        causes = (
            ": ".join([*(str(part).upper() for part in each["loc"]), each["msg"].removeprefix("Value error, ")])
            for each in error.errors()
        )
        raise InvalidInput(f"The server cannot start: {'; '.join(causes)}.") from None


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
