"""Where a library is kept: in its folder, or on servers that a team shares. Quick to import."""

import json
import re
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from urllib.parse import SplitResult, parse_qs, quote, unquote, urlsplit

from minirag_core.errors import InvalidInput, LibraryError
from minirag_core.hosts import is_local_host
from minirag_core.libraries import default_library
from minirag_core.ownership import CONNECTION
from minirag_core.paths import PathLike, absolute

_WORKSPACE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,47}")  # it names a folder and a schema, so its case is ignored
_POSTGRES = ("postgresql", "postgres", "postgresql+psycopg")


@dataclass(frozen=True)
class Backend:
    """With no `database_url` the library is embedded. With no `chroma_url` each process keeps its own vector index."""

    database_url: str = field(default="", repr=False)
    chroma_url: str = ""
    workspace: str = ""

    def __post_init__(self) -> None:
        if self.workspace and not _WORKSPACE.fullmatch(self.workspace):
            raise InvalidInput(
                "A workspace's name is up to 48 letters, digits, - and _, and starts with neither of those two."
            )
        if self.database_url and _split(self.database_url, "The database's address").scheme not in _POSTGRES:
            raise InvalidInput(
                "The database's address must be of the form postgresql://user:password@host:5432/database."
            )
        if self.chroma_url:
            chroma = _split(self.chroma_url, "The Chroma server's address")
            if (
                chroma.scheme not in ("http", "https")
                or not chroma.hostname
                or chroma.username
                or chroma.path.strip("/")
            ):
                raise InvalidInput("The Chroma server's address must be of the form http://host:8000.")
            if not self.database_url:
                raise InvalidInput(
                    "A Chroma server needs the address of a database too: an embedded library keeps its own vectors."
                )

    @property
    def hosts(self) -> list[str]:
        """Those that the library's text and vectors are sent to."""
        return list(dict.fromkeys(host for url in (self.database_url, self.chroma_url) for host in get_url_hosts(url)))

    def folder_in(self, working_dir: Path) -> Path:
        return working_dir / "workspaces" / self.workspace.lower() if self.workspace else working_dir

    def with_password(self, password: str | None) -> Backend:
        url = urlsplit(self.database_url)
        login = (url.username or "") + (f":{quote(password, safe='')}" if password else "")
        netloc = (f"{login}@" if login else "") + url.netloc.rpartition("@")[2]
        return replace(self, database_url=f"{url.scheme}://{netloc}{url.path}" + (f"?{url.query}" if url.query else ""))


def get_url_hosts(url: str) -> list[str]:
    if not url:
        return []
    parts = urlsplit(url)
    options = parse_qs(parts.query)  # libpq lets these override the URL's host
    return options.get("hostaddr") or options.get("host") or [parts.hostname or "localhost"]


def get_remote_hosts(url: str) -> list[str]:
    """Return the hosts of a store's `url` that are neither a loopback address nor a Unix socket directory."""
    return [host for host in get_url_hosts(url) if not (host.startswith("/") or is_local_host(host))]


def save_connection(backend: Backend, folder: Path) -> bool:
    """Opening the folder will open this shared library. False if the password is only in memory: no keyring took it."""
    from minirag_core.models.keys import store_secret

    url, public = urlsplit(backend.database_url), backend.with_password(None)
    if "password" in parse_qs(url.query):
        raise InvalidInput("Give the password apart from the address's options, so that it is not saved in a file.")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / CONNECTION).write_text(json.dumps(asdict(public), indent=2), encoding="utf-8")
    except OSError as error:
        raise LibraryError(f"{folder} cannot be written: {error.strerror}.") from error
    return not url.password or store_secret(public.database_url, unquote(url.password))


def saved_connection(folder: Path) -> Backend | None:
    """Without its password."""
    try:
        return Backend(**json.loads((folder / CONNECTION).read_bytes()))
    except FileNotFoundError, NotADirectoryError:
        return None
    except (OSError, ValueError, TypeError) as error:
        raise LibraryError(f"{folder / CONNECTION} cannot be used: {error}") from None


def locate(place: PathLike | None, given: Backend | None) -> tuple[Path, Backend]:
    """The folder of the library's settings, and where the rest of it is."""
    working_dir, given = absolute(place or default_library()), given or Backend()
    if not given.database_url and (saved := saved_connection(working_dir)):
        from minirag_core.models.keys import secret_for

        connected = saved.with_password(secret_for(saved.database_url))
        return given.folder_in(working_dir), replace(connected, workspace=given.workspace or saved.workspace)
    return given.folder_in(working_dir), given


def _split(url: str, name: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018 (raises if it is no number)
        if parts.netloc.count("@") > 1:
            raise ValueError
    except ValueError:  # its message could repeat a password
        raise InvalidInput(f"{name} is not valid. Write any @, / or # in a password as %40, %2F or %23.") from None
    return parts
