"""Reads the dependencies that a folder's manifests, or a script's own header, declare."""

import re
from collections.abc import Iterator
from pathlib import Path

import tomli

from lastcall.model import Problem
from lastcall.project.environment.reading import Table, plain_text, string, strings, table, tables, text_of, yaml_of
from lastcall.project.environment.requirement_lines import (
    ANY_PACKAGE,
    RequirementsFiles,
    origin_of_url,
    parsed,
    python_requires,
    role_of_group,
    unread,
)
from lastcall.project.environment.runtimes import NODE, PYTHON
from lastcall.project.environment.setup_files import SetupScript, setup_cfg
from lastcall.project.environment.site_packages import normalised
from lastcall.project.facts import PackageOrigin, Requirement, Role
from lastcall.project.files import Files
from lastcall.project.ranges import Syntax
from lastcall.syntax.document import Document
from lastcall.syntax.manifest.base import Entry, Manifest
from lastcall.syntax.manifest.toml import TomlManifest
from lastcall.text import Span

# The files that describe a package, as opposed to listing what to install.
PACKAGE_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "package.json")

_CONDA_FILES = ("environment.yml", "environment.yaml")
_PYTHON_MANIFESTS = frozenset({"pyproject.toml", "setup.cfg", "setup.py", "Pipfile", "requirements", *_CONDA_FILES})
_REQUIREMENTS_FILE = re.compile(r"(requirements.*|.*[-_.]requirements)\.(txt|in)")
# In `name=1.2=build` and `name 1.2 build`, the version stands for any that starts so.
_CONDA_VERSION = re.compile(r"(?<=\w)(?:\s*=|\s+)(\d[\w.]*?)[.*]*(?:[=\s].*)?$")
_CLASSIFIER = re.compile(r"(?:Programming Language|Framework) :: ([\w.-]+) :: (\d+\.\d+)")
# The inline metadata of PEP 723.
_SCRIPT_HEADER = re.compile(rb"^(?:\xef\xbb\xbf)?# /// script\r?\n((?:#(?: .*|\r)?\n)+)# ///\r?$", re.MULTILINE)
# The keys by which uv, Poetry and Pipenv take a package from somewhere other than an index.
_SOURCE_KEYS: dict[str, PackageOrigin] = {
    "workspace": "workspace",
    "git": "git",
    "path": "path",
    "file": "path",
    "url": "url",
}


def npm_requirements(files: Files, folder: Path) -> Iterator[Requirement]:
    path = folder / "package.json"
    yield from _if_unreadable(files, path, NODE)
    manifest = files.manifest(path)
    if manifest is None:
        return
    yield from range_at(manifest, manifest.get("engines.node"), NODE, "npm", "runtime")
    # Nobody installs a private package, so what it is developed with is what it runs on.
    is_private = (private := manifest.get("private")) is not None and private.data is True
    groups: dict[str, Role] = {
        "dependencies": "runtime",
        "peerDependencies": "runtime",
        "optionalDependencies": "runtime",
        "devDependencies": "optional" if is_private else "development",
    }
    for group, role in groups.items():
        for name, entry in _children(manifest.get(group)):
            for found in range_at(manifest, entry, name, "npm", role):
                yield found._replace(origin=npm_origin(found.range))


def npm_origin(wanted: str) -> PackageOrigin:
    """Where npm takes a package from, given what a manifest or a lock file has in the place of its range."""
    if wanted.startswith("workspace:"):
        return "workspace"
    if re.match(r"(npm|jsr):", wanted):
        return "alias"
    if re.match(r"(github|gitlab|bitbucket|gist):|\w[\w.-]*/[\w.-]+(#|$)", wanted):
        return "git"
    return origin_of_url(wanted) if re.match(r"(?!catalog:)[\w+]+[:@]|~?/|\.", wanted) else "index"


def is_python_manifest(name: str) -> bool:
    return name in _PYTHON_MANIFESTS or (name.endswith((".txt", ".in")) and bool(_REQUIREMENTS_FILE.fullmatch(name)))


def has_python_manifest(files: Files, folder: Path) -> bool:
    return any(map(is_python_manifest, files.disk.names(folder)))


def is_python_package(files: Files, folder: Path) -> bool:
    """A pyproject.toml that only holds tools' settings makes none."""
    manifest = files.manifest(folder / "pyproject.toml")
    return files.exists(folder / "setup.py") or bool(
        manifest and (manifest.get("project") or manifest.get("tool.poetry"))
    )


def python_requirements(files: Files, folder: Path, problems: list[Problem]) -> Iterator[Requirement]:
    """Adds to `problems` each requirements file that cannot be read."""
    listed = RequirementsFiles(files, folder, problems)
    published = list(_published(files, folder, listed))
    yield from published
    # Whoever installs a package gets its own bounds, whatever the lists beside it ask for.
    bounded = {each.name for each in published if each.role in ("runtime", "conditional") and each.range}
    for each in _to_install(files, folder, listed):
        yield each._replace(role="development") if each.name in bounded and each.role != "pin" else each


def script_header(document: Document) -> bytes | None:
    """The comment in which a Python script declares its own requirements."""
    found = _SCRIPT_HEADER.search(document.text.data) if b"# /// script" in document.text.data else None
    return found[1] if found else None


def script_requirements(document: Document) -> list[Requirement]:
    """What a script's header declares. A fix does not edit it."""
    header = re.sub(rb"(?m)^# ?", b"", script_header(document) or b"")
    try:
        data = tomli.loads(header.decode())
    except (ValueError, RecursionError):
        return [unread(document.path, name, f"the header of {document.path.name}") for name in (PYTHON, ANY_PACKAGE)]
    found = [python_requires(document, text, 0) for text in strings(data.get("requires-python"))]
    found += [each for line in strings(data.get("dependencies")) for each in parsed(document, line, 0, "runtime")]
    return [each._replace(span=None) for each in found]


def range_at(
    manifest: Manifest, entry: Entry | None, name: str, syntax: Syntax, role: Role, label: str | None = None
) -> Iterator[Requirement]:
    """A string that is all range, as in `"acme": "^2.0.0"`."""
    if entry and entry.text is not None:
        span = _inside_quotes(manifest, entry.value_span)
        yield Requirement(name, entry.text, syntax, role, manifest, span, label or manifest.path.name)


def _published(files: Files, folder: Path, listed: RequirementsFiles) -> Iterator[Requirement]:
    """What the folder's package tells those who install it."""
    yield from _if_unreadable(files, folder / "pyproject.toml", PYTHON)
    if manifest := files.manifest(folder / "pyproject.toml"):
        sources = {normalised(name): entry for name, entry in _children(manifest.get("tool.uv.sources"))}
        for each in [*_project_table(manifest), *_poetry_tables(manifest), *_dynamic(files, manifest, listed)]:
            yield _with_source(each, sources[each.name]) if each.name in sources else each
    for name in ("setup.cfg", "setup.py"):
        if document := plain_text(files, folder / name):
            if name == "setup.cfg":
                yield from setup_cfg(document, listed)
            else:
                yield from SetupScript(files.optional(document.path) or document).requirements(listed)
        elif files.exists(folder / name):
            yield from (unread(folder / name, each) for each in (PYTHON, ANY_PACKAGE))
    for path in (folder / name for name in ("pyproject.toml", "setup.cfg", "setup.py")):
        for name, version in _CLASSIFIER.findall(text_of(files, path)):
            claim = unread(path, normalised(name), f"a classifier in {path.name}")
            yield claim._replace(range=f">={version}", role="classifier")


def _to_install(files: Files, folder: Path, listed: RequirementsFiles) -> Iterator[Requirement]:
    """What the folder's lists ask for. The main file comes first, since the others often include it."""
    names = files.disk.names(folder) | {path.name for path in files.buffers if path.parent == folder}
    if document := plain_text(files, folder / "Pipfile"):
        yield from _pipfile(TomlManifest(document.path, document.text))
    for name in sorted(names.intersection(_CONDA_FILES)):
        yield from _conda_environment(files, folder / name)
    yield from listed.read(filter(listed.has, sorted(names & {"requirements.in", "requirements.txt"})), "runtime")
    # These are often alternatives, such as one file for each version under test.
    others = sorted(filter(_REQUIREMENTS_FILE.fullmatch, names))
    if "requirements" in names:
        inner = sorted(files.disk.names(folder / "requirements"))
        others += [f"requirements/{name}" for name in inner if name.endswith((".txt", ".in"))]
    for role in ("optional", "development"):
        yield from listed.read([name for name in others if role_of_group(name) == role and listed.has(name)], role)


def _if_unreadable(files: Files, path: Path, runtime: str) -> Iterator[Requirement]:
    """A manifest with a syntax fault is read as far as it can be, and the rest may hold any bound."""
    manifest = files.manifest(path)
    if files.exists(path) and (manifest is None or manifest.syntax_fault()):
        yield from (unread(path, name) for name in (runtime, ANY_PACKAGE))


def _project_table(manifest: Manifest) -> Iterator[Requirement]:
    """With the tables that flit, PDM and uv had before the standard ones."""
    for key in ("project.requires-python", "tool.flit.metadata.requires-python"):
        yield from range_at(manifest, manifest.get(key), PYTHON, "pep440", "runtime")
    lists: list[tuple[Entry | None, Role]] = [
        (manifest.get("project.dependencies"), "runtime"),
        (manifest.get("tool.flit.metadata.requires"), "runtime"),
        (manifest.get("tool.uv.dev-dependencies"), "development"),
        (manifest.get("build-system.requires"), "build"),
    ]
    for key in ("project.optional-dependencies", "tool.flit.metadata.requires-extra"):
        lists += [(extra, role_of_group(name)) for name, extra in _children(manifest.get(key))]
    for key in ("dependency-groups", "tool.pdm.dev-dependencies"):
        lists += [(group, "development") for _, group in _children(manifest.get(key))]
    for found, role in lists:
        for _, entry in _children(found):
            if entry.text:
                yield from parsed(manifest, entry.text, _inside_quotes(manifest, entry.value_span).start, role)


def _dynamic(files: Files, manifest: Manifest, listed: RequirementsFiles) -> Iterator[Requirement]:
    """What pyproject.toml leaves to the build tool."""
    data = table(manifest.top.data)
    hooks = table(data, "tool", "hatch", "metadata", "hooks")
    names = strings(table(data, "tool", "setuptools", "dynamic", "dependencies").get("file"))
    names += strings(table(hooks, "requirements_txt").get("files"))
    yield from listed.read(names, "runtime")
    has_script = any(files.exists(manifest.path.with_name(name)) for name in ("setup.py", "setup.cfg"))
    if has_script or table(data, "tool", "poetry"):
        return
    dynamic = strings(table(data, "project").get("dynamic"))
    if "dependencies" in dynamic and not names:
        yield unread(manifest.path, ANY_PACKAGE, "the dynamic `dependencies` of pyproject.toml")
    if "requires-python" in dynamic:
        yield unread(manifest.path, PYTHON, "the dynamic `requires-python` of pyproject.toml")


def _poetry_tables(manifest: Manifest) -> Iterator[Requirement]:
    yield from _constraint_table(manifest, manifest.get("tool.poetry.dependencies"), "runtime")
    groups = [group.get("dependencies") for _, group in _children(manifest.get("tool.poetry.group"))]
    for group in [*groups, manifest.get("tool.poetry.dev-dependencies")]:
        yield from _constraint_table(manifest, group, "development")


def _pipfile(manifest: Manifest) -> Iterator[Requirement]:
    if manifest.syntax_fault():
        yield from (unread(manifest.path, name) for name in (PYTHON, ANY_PACKAGE))
    else:
        yield from _constraint_table(manifest, manifest.get("packages"), "runtime")
        yield from _constraint_table(manifest, manifest.get("dev-packages"), "development")


def _constraint_table(manifest: Manifest, found: Entry | None, role: Role) -> Iterator[Requirement]:
    """Each value is a range, a table with a `version`, or a list of such tables for different platforms."""
    for name, value in _children(found):
        for entry in value.values if value.is_array else [value]:
            is_conditional = any(map(entry.get, ("markers", "python", "platform", "sys_platform")))
            own_role: Role = "conditional" if role == "runtime" and is_conditional else role
            version = entry.get("version") if entry.children is not None else entry
            unbounded = Requirement(normalised(name), "", "poetry", own_role, manifest, None, manifest.path.name)
            yield _with_source(
                next(range_at(manifest, version, normalised(name), "poetry", own_role), unbounded), entry
            )


def _with_source(requirement: Requirement, entry: Entry) -> Requirement:
    """Notes where a table such as `{ git = "..." }` or `{ index = "..." }` takes the package from."""
    source: Table = next(iter(tables(entry.data)), table(entry.data))
    origin = next((origin for key, origin in _SOURCE_KEYS.items() if key in source), requirement.origin)
    return requirement._replace(origin=origin, registry=string(source.get("index") or source.get("source")))


def _conda_environment(files: Files, path: Path) -> Iterator[Requirement]:
    """What conda installs is one choice among those that a package's own manifest allows."""
    document, data = plain_text(files, path), yaml_of(files, path)
    if document is None or not data:
        yield from (unread(path, name) for name in (PYTHON, ANY_PACKAGE))
        return
    lines = [_CONDA_VERSION.sub(r"==\1.*", line.rpartition("::")[2]) for line in strings(data.get("dependencies"))]
    lines += [line for group in tables(data.get("dependencies")) for line in strings(group.get("pip"))]
    yield from (found._replace(span=None) for line in lines for found in parsed(document, line, 0, "optional"))


def _inside_quotes(manifest: Manifest, span: Span) -> Span:
    width = 3 if manifest.text.data.startswith((b'"""', b"'''"), span.start) else 1
    return Span(span.start + width, span.end - width)


def _children(entry: Entry | None) -> list[tuple[str, Entry]]:
    return [(str(key), child) for key, child in (entry.children or {}).items()] if entry else []
