"""Downloads one large file from the hub. The hub's own client cannot go on from where an earlier call stopped."""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from ssl import PROTOCOL_TLS_CLIENT
from threading import Event

import httpx
from filelock import FileLock, Timeout
from socksio import SOCKSError
from truststore import SSLContext

from minirag_core.errors import ModelError
from minirag_core.models.chat import relay
from minirag_core.models.proxy import normalize_proxy_variables
from minirag_core.models.retry_after import parse_retry_after

RETRY_SECONDS = (1.0, 2.0, 5.0, 10.0)  # counted afresh whenever a try has got further
_MAX_RETRY_DELAY_SECONDS = 300
_SILENT_SECONDS = 30
_SPARE_BYTES = 200_000_000  # a full disk would stop the library from being written
_SHA256 = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True)
class _Remote:
    size: int
    version: str  # the hub's is the file's SHA-256


@dataclass
class Download:
    url: str
    file: Path
    progress: Callable[[int, int], None]
    cancel: Event

    def run(self) -> Path | None:
        """The file appears only once it is whole and checked. None if cancelled."""
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            with _lock(self.file), _client() as client:
                return self.file if self.file.is_file() else self._with_retries(client)
        except Timeout:
            raise ModelError(f"{self.file.name} is already being downloaded.") from None
        except OSError as error:
            raise ModelError(f"{self.file} cannot be written: {error.strerror}.") from error

    def _with_retries(self, client: httpx.Client) -> Path | None:
        pauses, furthest = iter(RETRY_SECONDS), fetched_size(self.file)
        while not self.cancel.is_set():
            try:
                return self._attempt(client)
            except (httpx.HTTPError, SOCKSError) as error:  # httpcore does not wrap a malformed SOCKS reply
                if (fetched := fetched_size(self.file)) > furthest:
                    pauses, furthest = iter(RETRY_SECONDS), fetched
                if (pause := next(pauses, None)) is None:
                    raise ModelError(
                        f"{self.file.name} could not be downloaded. Check the connection to {httpx.URL(self.url).host} "
                        f"and try again: what has been fetched is kept. ({error})"
                    ) from error
                self.cancel.wait(max(pause, self._get_requested_delay(error)))
        return None

    def _get_requested_delay(self, error: Exception) -> float:
        """Return the response's `Retry-After` in seconds, or 0 if it has none."""
        if not isinstance(error, httpx.HTTPStatusError):
            return 0
        delay_seconds = parse_retry_after(error.response.headers.get) or 0
        if delay_seconds > _MAX_RETRY_DELAY_SECONDS:
            raise ModelError(
                f"{error.request.url.host} requests a wait of {delay_seconds:,.0f} seconds (HTTP status "
                f"{error.response.status_code}). Download {self.file.name} again after that wait."
            ) from error
        return delay_seconds

    def _attempt(self, client: httpx.Client) -> Path | None:
        remote = next(relay(lambda _: iter([self._describe(client)]), self.cancel), None)
        if remote is None:
            return None
        part = self._part_for(remote)
        self._check_disk(remote.size - part.stat().st_size)
        self._fill(client, part, remote.size)
        if self.cancel.is_set():
            return None
        if part.stat().st_size < remote.size:
            raise httpx.ReadError("the connection ended early")
        if not _is_intact(part, remote):
            part.unlink()
            raise ModelError(f"{self.file.name} arrived damaged, and has been deleted. Download it again.")
        return part.replace(self.file)

    def _describe(self, client: httpx.Client) -> _Remote:
        response = client.head(self.url)
        self._check_status(response)
        # The hub gives the file's checksum as it redirects to its store.
        headers = {name: value for each in (*response.history, response) for name, value in each.headers.items()}
        size = headers.get("x-linked-size") or response.headers.get("content-length", "")
        if not size.isdecimal() or "html" in response.headers.get("content-type", ""):
            raise ModelError(f"{self.url} gave a page and not a model. The network may want you to sign in.")
        return _Remote(int(size), headers.get("x-linked-etag", "").strip('"'))

    def _part_for(self, remote: _Remote) -> Path:
        """A part is named for its version, so that a file changed on the hub is never joined to an older half."""
        version = hashlib.sha256(repr(remote).encode()).hexdigest()[:12]
        part = self.file.with_name(f"{self.file.name}.{version}.part")
        for stale in set(_parts(self.file)) - {part}:
            stale.unlink()
        part.touch()
        return part

    def _check_disk(self, needed: int) -> None:
        free = shutil.disk_usage(self.file.parent).free
        if needed and free < needed + _SPARE_BYTES:
            raise ModelError(
                f"{self.file.name} needs {(needed + _SPARE_BYTES) / 1e9:.1f} GB of free disk space in "
                f"{self.file.parent}, and there is {free / 1e9:.1f} GB."
            )

    def _fill(self, client: httpx.Client, part: Path, size: int) -> None:
        done = part.stat().st_size
        self.progress(done, size)
        if done >= size:
            return
        with part.open("r+b") as out:
            # Through the relay, so that cancelling does not wait for a silent connection.
            for offset, data in relay(partial(self._blocks, client, done), self.cancel):
                out.seek(offset)
                out.write(data)
                self.progress(offset + len(data), size)
                if offset > size:
                    return

    def _blocks(self, client: httpx.Client, start: int, stopped: Callable[[], bool]) -> Iterator[tuple[int, bytes]]:
        with client.stream("GET", self.url, headers={"Range": f"bytes={start}-"} if start else {}) as response:
            self._check_status(response)
            offset = start if response.status_code == 206 else 0  # a server may ignore the range
            for data in response.iter_bytes():
                if stopped():
                    return
                yield offset, data
                offset += len(data)

    def _check_status(self, response: httpx.Response) -> None:
        if response.is_client_error and response.status_code not in (408, 429):
            raise ModelError(f"{self.url} is not on offer (HTTP status {response.status_code}). Choose another model.")
        response.raise_for_status()


def fetched_size(file: Path) -> int:
    return sum(part.stat().st_size for part in _parts(file))


def delete_download(file: Path) -> None:
    try:
        with _lock(file):
            for each in (file, *_parts(file)):
                each.unlink(missing_ok=True)
    except Timeout:
        raise ModelError(f"{file.name} is being downloaded. Cancel that first.") from None
    except OSError as error:
        raise ModelError(f"{file} cannot be deleted: {error.strerror}.") from error


def _client() -> httpx.Client:
    normalize_proxy_variables()
    try:
        return httpx.Client(
            headers={"User-Agent": "MiniRAG", "Accept-Encoding": "identity"},
            verify=SSLContext(PROTOCOL_TLS_CLIENT),
            timeout=_SILENT_SECONDS,
            follow_redirects=True,
        )
    except (ValueError, httpx.InvalidURL) as error:
        raise ModelError(
            f"The proxy settings are invalid. Set all_proxy and https_proxy to an HTTP or SOCKS5 proxy. ({error})"
        ) from error


def _lock(file: Path) -> FileLock:
    return FileLock(f"{file}.lock", timeout=0)


def _parts(file: Path) -> list[Path]:
    return list(file.parent.glob(f"{file.name}.*.part"))


def _is_intact(part: Path, remote: _Remote) -> bool:
    if part.stat().st_size != remote.size:
        return False
    with part.open("rb") as content:
        if _SHA256.fullmatch(remote.version):
            return hashlib.file_digest(content, "sha256").hexdigest() == remote.version
        return content.read(4) == b"GGUF"
