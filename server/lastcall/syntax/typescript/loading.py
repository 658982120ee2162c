"""Where a file loads other files, and which files a package offers to others."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tree_sitter import Node

from lastcall.syntax.document import field, has_token, parts, within
from lastcall.syntax.manifest.base import Manifest
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call
from lastcall.syntax.typescript import imports
from lastcall.syntax.typescript.loads import loaded_module
from lastcall.syntax.typescript.nodes import STRINGS, call_of, key_text, literal_text
from lastcall.text import Span

PACKAGE_FILE = "package.json"

# A relative path anywhere, since a loader may have any name, and any other string in the place of a module.
# Each fix that looks for mocks asks about the same files again.
_SPECIFIERS: WeakKeyDictionary[Source, list[tuple[str, Span]]] = WeakKeyDictionary()
_SPECIFIER = re.compile(rb"""["'`](\.\.?(?:/[^"'`\n]*)?)["'`]""")
_BARE_SPECIFIER = re.compile(rb"""(?:from|import|require)\s*\(?\s*["'`]([^."'`\n][^"'`\n]*)["'`]""")
_COMPUTED_LOAD = re.compile(rb"""(?:import|require)\s*\(\s*(?!["'][^"'\n]*["']\s*[,)])""")
_OFFERED_UNDER = ("main", "module", "types", "typings", "exports")
_BUILD_FOLDERS = frozenset({".", "build", "cjs", "dist", "esm", "lib", "out", "src"})


class Taken(NamedTuple):
    """One export that is taken from a module, or with no `name` all of them.

    It goes to the variable or expression `node`. If that is an `export` statement, it goes on under `exported_as`.
    """

    name: str | None
    node: Node
    exported_as: str | None = None
    is_promised: bool = False


def specifiers(source: Source) -> list[tuple[str, Span]]:
    """Strings that may name a module. Does not parse the file."""
    if source not in _SPECIFIERS:
        matches = (found for pattern in (_SPECIFIER, _BARE_SPECIFIER) for found in pattern.finditer(source.text.data))
        _SPECIFIERS[source] = [
            (found[1].decode(errors="replace"), Span(found.start(1) - 1, found.end(1) + 1)) for found in matches
        ]
    return _SPECIFIERS[source]


def may_name(specifier: str, module: Path) -> bool:
    last = specifier.rstrip("/").rpartition("/")[2].lstrip("#@").partition(".")[0]
    stem = module.name.partition(".")[0]
    return last == stem or (stem == "index" and last in ("", module.parent.name))


def computed_loads(source: Source) -> Iterator[Node]:
    """Each `import(x)` or `require(x)` whose module is only known when it runs."""
    for found in _COMPUTED_LOAD.finditer(source.text.data):
        call = source.node_at(Span(*found.span()))
        is_load = source.string(field(call, "function")) in ("import", "require")
        string = loaded_module(source, call)
        if is_load and not (string and within(string, call)):
            yield call


def taken(source: Source, specifier: Span) -> list[Taken] | None:
    """What the code at this string takes from the module. None if it is no import, or none that is understood."""
    string = source.node_at(specifier)
    parent = string.parent
    if parent is None or string.type == "comment":
        return []
    if string.type not in STRINGS:
        return None
    if parent.type == "export_statement" and field(parent, "source") == string:
        return _passed_on(source, parent)
    statement = source.enclosing(string, ("import_statement",))
    if statement and (parsed := imports.statement_at(source, statement)):
        clause = parts(statement)[0]
        default = next((n for n in parts(clause) if (clause.type, n.type) == ("import_clause", "identifier")), None)
        return [Taken("default" if i.node == default else i.name, i.local_node or i.node) for i in parsed.items]
    call = call_of(parent.parent) if parent.parent else None
    if call is None or loaded_module(source, call.node) != string:
        return None
    return [] if _is_type(source, call.node) else [Taken(None, call.node, is_promised=_is_async(source, call))]


def member_mentions(source: Source, name: str) -> Iterator[Node]:
    """The places that take a member of this name from something, import it, or hold it as a string."""
    for node in source.occurrences(name):
        reference = source.reference(node)
        is_string = node.parent is not None and literal_text(source, node.parent) == name
        if is_string or (reference and reference.role in ("import", "member")):
            yield node


def is_module(source: Source, package: Manifest | None) -> bool:
    """Whether the file is an ES module, whose top level can await."""
    if source.path.suffix in (".mjs", ".mts", ".cjs", ".cts"):
        return source.path.suffix.startswith(".m")
    kind = package.get("type") if package else None
    if kind and kind.text in ("module", "commonjs"):
        return kind.text == "module"
    statements = [node for node in source.root.named_children if node.type in ("import_statement", "export_statement")]
    return bool(statements) and not any(has_token(statement, "=") for statement in statements)


def package_names(package: Manifest) -> tuple[str, list[str]]:
    """Its own name, and those of its dependencies."""
    own = package.get("name")
    tables = (entry for key, entry in (package.top.children or {}).items() if str(key).endswith("ependencies"))
    return (own.text if own else None) or "", [str(name) for table in tables for name in table.children or ()]


def is_offered(package: Manifest, module: Path) -> bool:
    """Whether package.json points other packages at this file, or at what is built from it."""
    if not module.is_relative_to(package.path.parent):
        return False
    own = _unbuilt(module.relative_to(package.path.parent).as_posix())
    entries = [entry for key in _OFFERED_UNDER if (entry := package.get(key))]
    for entry in entries:
        entries += entry.values
    targets = [_unbuilt(entry.text) for entry in entries if entry.text]
    if not targets:
        return module.with_suffix("") == package.path.with_name("index")
    return any(fnmatchcase(own, target) or own == f"{target}/index".lstrip("/") for target in targets)


def _unbuilt(path: str) -> str:
    kept = [part for part in PurePosixPath(path).parts if part not in _BUILD_FOLDERS]
    return re.sub(r"(\.d)?\.[cm]?[jt]sx?$", "", "/".join(kept))


def _passed_on(source: Source, statement: Node) -> list[Taken]:
    if has_token(statement, "*"):
        return [Taken(None, statement)]
    clause = parts(statement)[0]
    if clause.type == "namespace_export":
        return [Taken(None, statement, key_text(source, clause.children[-1]))]
    parsed = imports.statement_at(source, statement)
    return [Taken(item.name, statement, item.local) for item in (parsed.items if parsed else [])]


def _is_async(source: Source, load: Call) -> bool:
    return load.callee.type == "import" or source.string(field(load.callee, "property")).startswith("import")


def _is_type(source: Source, load: Node) -> bool:
    outer = next(node for node in source.ancestors(load) if node.type != "member_expression")
    return "type" in outer.type.split("_")
