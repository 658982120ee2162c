"""Lists a package's releases on a Python index or an npm registry."""

import json
import os
import re
from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple, Protocol
from urllib.parse import quote, urljoin, urlsplit

import msgspec
from packaging.utils import parse_sdist_filename, parse_wheel_filename
from packaging.version import Version
from unearth import Link, PackageFinder, TargetPython
from unearth.collector import IndexPage, parse_html_page, parse_json_response

from lastcall.model import Language, LastcallError
from lastcall.project.environment.reading import Table, string, table
from lastcall.versions import is_version, sort_key
from lastcall.workspace.upgrades.http import (
    Connection,
    basic,
    credentials_in,
    host_of,
    without_credentials,
)
from lastcall.workspace.upgrades.index_settings import PythonIndexes, registry_of_npm
from lastcall.workspace.upgrades.metadata import admits
from lastcall.workspace.upgrades.store import NotPublishedError

_MAX_LISTING_BYTES = 128 << 20
_SIMPLE_JSON = "application/vnd.pypi.simple.v1+json"
_SIMPLE = f"{_SIMPLE_JSON}, application/vnd.pypi.simple.v1+html; q=0.1, text/html; q=0.01"
_PACKUMENT = "application/vnd.npm.install-v1+json, application/json; q=0.8"
_HASHES = ("sha512", "sha384", "sha256", "sha224", "sha1", "md5")


class _File(msgspec.Struct, rename="kebab"):
    url: str
    hashes: dict[str, str] | None = None
    requires_python: str | None = None


class _Page(msgspec.Struct):
    """The parts of a Python index's JSON that the reader of links takes on trust."""

    files: list[_File]
    meta: dict[str, object] = {}


class Published(NamedTuple):
    """One release, and the archive of it that is best to read."""

    version: str
    url: str
    # By algorithm, in hexadecimal.
    hashes: dict[str, str]
    is_prerelease: bool = False
    is_yanked: bool = False
    # The range of Python that it needs, if the project's environment is outside it.
    needs_python: str | None = None
    # npm's maintainers choose which release is the latest.
    is_tagged: bool = False

    @property
    def strongest_hash(self) -> tuple[str, str] | None:
        return next(((name, self.hashes[name].lower()) for name in _HASHES if name in self.hashes), None)


class Index(Protocol):
    connection: Connection

    def releases(self, name: str, python: str | None) -> list[Published]:
        """Returns them newest first. `python` is the version of the project's interpreter."""

    def serves(self, url: str, name: str) -> bool:
        """Returns whether a package that came from this address may be asked for here."""


class PythonIndex:
    """The first index that has a name answers for it."""

    def __init__(self, settings: PythonIndexes) -> None:
        self._public = PackageFinder().sources[0]["url"]
        self._urls = [*settings.extra, settings.main or self._public]
        self.connection = Connection(dict(_credentials_by_origin(self._urls)), settings.certificates)

    def serves(self, url: str, name: str) -> bool:
        return any(_is_under(url, own) for own in (*self._urls, self._public))

    def releases(self, name: str, python: str | None) -> list[Published]:
        for url in self._urls[:-1]:
            with suppress(NotPublishedError):
                return self._releases_at(url, name, python)
        return self._releases_at(self._urls[-1], name, python)

    def _releases_at(self, index: str, name: str, python: str | None) -> list[Published]:
        by_version: dict[Version, list[Link]] = {}
        for link in self._links(index, name):
            with suppress(ValueError):
                parse = parse_wheel_filename if link.is_wheel else parse_sdist_filename
                by_version.setdefault(parse(link.filename)[1], []).append(link)
        supported = TargetPython(Version(python).release[:2] if python else None).supported_tags()
        ranks = {tag: rank for rank, tag in enumerate(supported)}

        def preference(link: Link) -> tuple[bool, int]:
            """Another platform's wheel has nearly the same Python code, and is laid out as it will be installed."""
            tags = parse_wheel_filename(link.filename)[3] if link.is_wheel else ()
            return link.is_yanked, min((ranks.get(tag, len(ranks)) for tag in tags), default=len(ranks) + 1)

        found = []
        for version, links in by_version.items():
            link = min(links, key=preference)
            hashes = {algorithm: values[0] for algorithm, values in (link.hash_option or {}).items()}
            is_too_new = python and admits(link.requires_python or "", python, "python") is False
            needs = link.requires_python if is_too_new else None
            found.append(Published(str(version), link.url, hashes, version.is_prerelease, link.is_yanked, needs))
        return _newest_first(found, "python")

    def _links(self, index: str, name: str) -> list[Link]:
        body = BytesIO()
        answer = self.connection.get(f"{index.rstrip('/')}/{quote(name)}/", body, _MAX_LISTING_BYTES, _SIMPLE)
        content = body.getvalue()
        try:
            if answer.content_type.startswith(_SIMPLE_JSON):
                api = msgspec.json.decode(content, type=_Page).meta.get("api-version", "1.0")
                parse = parse_json_response
            else:
                stated = re.search(rb'pypi:repository-version"\s+content="([\d.]+)', content)
                api = stated[1].decode() if stated else "1.0"
                # The parser overlooks this attribute unless it has a value.
                content, parse = re.sub(rb"(?<=\sdata-yanked)(?=[\s>])(?!\s*=)", b'=""', content), parse_html_page
            links = list(parse(IndexPage(Link(answer.url), content, None, answer.content_type)))
        except (ValueError, AttributeError, TypeError, RecursionError, msgspec.DecodeError):
            raise _no_listing(index) from None
        if str(api).partition(".")[0] != "1":
            raise LastcallError(f"{host_of(index)} speaks a version of the index API that Lastcall does not know.")
        if not links and not answer.content_type.startswith(("application/vnd.pypi", "text/html")):
            raise _no_listing(index)
        return links


class NpmRegistry:
    """`settings` are those of an .npmrc."""

    def __init__(self, settings: dict[str, str]) -> None:
        self._settings = settings
        registries = [url for key, url in settings.items() if key.endswith("registry") and url.startswith("http")]
        credentials = dict([*_credentials_by_origin(registries), *_npm_credentials(settings, registries)])
        certificates = filter(None, [settings.get("cafile"), os.environ.get("NODE_EXTRA_CA_CERTS")])
        self.connection = Connection(credentials, list(certificates))

    def serves(self, url: str, name: str) -> bool:
        # Yarn's lock files name its own alias of the public registry.
        if _is_under(url, self._registry(name)) or host_of(url).split(".")[-2:-1] == ["yarnpkg"]:
            return True
        return _is_under(url, registry_of_npm(built_in=True) or "-")

    def releases(self, name: str, python: str | None) -> list[Published]:
        registry, body = self._registry(name), BytesIO()
        url = f"{registry.rstrip('/')}/{quote(name, safe='@').replace('%2F', '%2f')}"
        answer = self.connection.get(url, body, _MAX_LISTING_BYTES, _PACKUMENT)
        try:
            packument = table(json.loads(body.getvalue()))
            latest = table(packument, "dist-tags").get("latest")
            found = [
                Published(version, urljoin(answer.url, tarball), _npm_hashes(table(release, "dist")), "-" in version)
                for version, release in table(packument, "versions").items()
                if (tarball := string(table(release, "dist").get("tarball")))
            ]
        except (ValueError, RecursionError):
            raise _no_listing(registry) from None
        return _newest_first([each._replace(is_tagged=each.version == latest) for each in found], "typescript")

    def _registry(self, name: str) -> str:
        scoped = self._settings.get(f"{name.partition('/')[0]}:registry")
        if found := scoped or self._settings.get("registry") or registry_of_npm():
            return found
        raise LastcallError("No npm registry is set, and npm was not found to name one. Pass --registry.")


def _newest_first(found: Sequence[Published], language: Language) -> list[Published]:
    valid = (each for each in found if is_version(each.version, language))
    return sorted(valid, key=lambda each: sort_key(each.version, language), reverse=True)


def _no_listing(index: str) -> LastcallError:
    return LastcallError(f"{host_of(index)} answered with something that is no list of releases.")


def _is_under(url: str, index: str) -> bool:
    """Whatever the scheme and the credentials."""
    try:
        inner, outer = (f"{host_of(each)}{urlsplit(each).path.rstrip('/')}/" for each in (url, index))
    except ValueError:
        return False
    return inner.startswith(outer)


def _credentials_by_origin(urls: Sequence[str]) -> Iterator[tuple[str, str]]:
    """An index's credentials also serve its files, if they are on the same host and port."""
    for url in reversed(urls):
        with suppress(ValueError):
            if header := credentials_in(url):
                yield urljoin(without_credentials(url), "/"), header


def _npm_credentials(settings: dict[str, str], registries: Sequence[str]) -> Iterator[tuple[str, str]]:
    """They are keyed as `//host/path/:_authToken`, and go over plain HTTP only to a registry that is set so."""
    plain = {host_of(url) for url in registries if url.startswith("http://")}
    for place in {key.rpartition(":")[0] for key in settings if key.startswith("//")}:
        token, pair, user, password = (
            settings.get(f"{place}:{key}") for key in ("_authToken", "_auth", "username", "_password")
        )
        header = f"Bearer {token}" if token else f"Basic {pair}" if pair else None
        if user and password and not header:
            with suppress(ValueError):
                header = basic(user, b64decode(password).decode())
        if header:
            yield f"{'http' if host_of(place) in plain else 'https'}:{place.rstrip('/')}/", header


def _npm_hashes(dist: Table) -> dict[str, str]:
    hashes = {"sha1": shasum} if (shasum := string(dist.get("shasum"))) else {}
    for entry in (string(dist.get("integrity")) or "").split():
        algorithm, _, value = entry.partition("-")
        with suppress(ValueError):
            hashes[algorithm] = b64decode(value.partition("?")[0]).hex()
    return hashes
