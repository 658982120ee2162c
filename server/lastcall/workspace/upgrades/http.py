"""The only code that uses the network. No message holds more of an address than its host."""

import logging
import netrc
import os
import time
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO, NamedTuple
from urllib.parse import unquote, urlsplit

import httpx2

from lastcall import __version__
from lastcall.model import LastcallError, LimitError
from lastcall.workspace.upgrades.store import NotPublishedError

STALL_SECONDS = 20.0
_SLOWEST_BYTES_PER_SECOND = 1024

# Takes the bytes so far, and their total if it is known.
Progress = Callable[[int, int | None], None]

# It logs whole addresses, and a token may be part of one.
logging.getLogger("httpx2").setLevel(logging.WARNING)


class Answer(NamedTuple):
    # After any redirects.
    url: str
    content_type: str


def host_of(url: str) -> str:
    """Returns the host and port, without credentials."""
    with suppress(ValueError):
        parts = urlsplit(url)
        return f"{parts.hostname or 'the index'}{f':{parts.port}' if parts.port else ''}"
    return "the index"


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def basic(user: str, password: str) -> str:
    """Returns the value of an Authorization header."""
    return f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"


def credentials_in(url: str) -> str | None:
    """Returns the Authorization header that the address itself spells."""
    parts = urlsplit(url)
    return basic(unquote(parts.username), unquote(parts.password or "")) if parts.username is not None else None


class Connection:
    """Any thread may use it. `credentials` gives the Authorization header for each start of an address."""

    def __init__(self, credentials: Mapping[str, str], certificates: Sequence[str]) -> None:
        self._credentials = credentials
        try:
            context = httpx2.create_ssl_context()
            for path in certificates:
                context.load_verify_locations(path)
            self._client = httpx2.Client(
                verify=context, follow_redirects=True, headers={"User-Agent": f"lastcall/{__version__}"}
            )
        except (OSError, ValueError, ImportError, httpx2.InvalidURL) as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise LastcallError(f"The settings for certificates or a proxy cannot be used: {cause}.") from None

    def get(self, url: str, into: IO[bytes], limit: int, accept: str, progress: Progress | None = None) -> Answer:
        """Writes the body to `into`. Raises an error that names the cause."""
        host = host_of(url)
        try:
            if not url.lower().startswith(("https://", "http://")):
                raise LastcallError("The address is not HTTP or HTTPS.")
            headers = {"Accept": accept}
            # The client drops this header when a redirect leads to another host.
            if authorization := self._authorization(url):
                headers["Authorization"] = authorization
            with self._client.stream("GET", without_credentials(url), headers=headers, timeout=STALL_SECONDS) as answer:
                _check_status(answer, has_credentials="Authorization" in answer.request.headers)
                _copy(answer, into, limit, progress)
                return Answer(str(answer.url), answer.headers.get("Content-Type", "").lower())
        except httpx2.TimeoutException:
            raise LastcallError(f"{host} stalled: it timed out after {STALL_SECONDS:g} seconds.") from None
        except httpx2.ConnectError as error:
            raise LastcallError(f"No connection to {host}: {error}.") from None
        except (httpx2.ReadError, httpx2.RemoteProtocolError):
            raise LastcallError(f"The connection to {host} was cut.") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            raise LastcallError(f"The request to {host} failed: {type(error).__name__}.") from None

    def _authorization(self, url: str) -> str | None:
        plain = without_credentials(url)
        starts = [start for start in self._credentials if plain.startswith(start)]
        return credentials_in(url) or (self._credentials[max(starts, key=len)] if starts else _in_netrc(url))


def _in_netrc(url: str) -> str | None:
    """Its `default` entry is not used, since an index may link to any host."""
    with suppress(OSError, ValueError, netrc.NetrcParseError):
        if entry := netrc.netrc(os.environ.get("NETRC")).hosts.get(urlsplit(url).hostname or ""):
            return basic(entry[0], entry[2] or "")
    return None


def _check_status(answer: httpx2.Response, has_credentials: bool) -> None:
    host, status = host_of(str(answer.url)), answer.status_code
    if status in (404, 410):
        raise NotPublishedError(f"{host} does not have it (HTTP {status}).")
    if status in (401, 403):
        cause = "refused the credentials" if has_credentials else "refused a request without credentials"
        raise LastcallError(f"{host} {cause} (HTTP {status}).")
    if status != 200:
        raise LastcallError(f"{host} answered with HTTP {status}.")


def _copy(answer: httpx2.Response, into: IO[bytes], limit: int, progress: Progress | None) -> None:
    length = answer.headers.get("Content-Length", "")
    total, done, started = int(length) if length.isdecimal() else None, 0, time.monotonic()
    for chunk in answer.iter_bytes():
        done += len(chunk)
        if max(done, total or 0) > limit:
            raise LimitError(f"The download is larger than the limit of {limit >> 20} MiB.")
        if done < (time.monotonic() - started - STALL_SECONDS) * _SLOWEST_BYTES_PER_SECOND:
            raise httpx2.ReadTimeout("too slow")
        into.write(chunk)
        if progress:
            progress(answer.num_bytes_downloaded, total)
