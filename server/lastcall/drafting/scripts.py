"""What a compiled JavaScript file or a declaration file exports, followed to where each name is declared."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node, Parser

from lastcall.languages.document import has_token
from lastcall.languages.typescript.source import JavaScriptSource, TypeScriptSource

_WHOLE = "*"
_TYPES = ("interface_declaration", "type_alias_declaration")
_TAG = re.compile(r"(?:^|\s)@deprecated\b(.*?)(?=\s@\w|$)", re.DOTALL)
# What differs between two builds of one declaration: comments, inline imports, numbered names and punctuation.
_NOISE = re.compile(rb"/\*.*?\*/|(?<![:\w])//[^\n]*|import\([^)]*\)\.|\$\d+\b|\bdeclare\b|[\s;,]", re.DOTALL)


class Origin(NamedTuple):
    """Where a name is declared. `digest` stands for the declaration's text, and is empty if that is out of reach."""

    file: str
    name: str
    digest: str = ""
    is_type: bool = False
    deprecated: str | None = None


class _Link(NamedTuple):
    """A name in the file itself, or with `module` an export of another."""

    name: str
    module: str | None = None
    deprecated: str | None = None


@dataclass
class _Script:
    exports: dict[str, _Link] = field(default_factory=dict)
    imports: dict[str, _Link] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)
    declarations: dict[str, list[tuple[Node, str | None]]] = field(default_factory=lambda: defaultdict(list))
    # False for CommonJS, whose exports only running it would show.
    is_module: bool = False


def declaration_file(script: Path) -> Path:
    return script.with_name(re.sub(r"(?:\.d)?\.([cm]?)[jt]s$", r".d.\1ts", script.name))


class Scripts:
    """One release's files of one kind. Each is parsed once."""

    def __init__(self, root: Path, *, declarations: bool) -> None:
        self._root = root
        self._are_declarations = declarations
        self._parser = Parser((TypeScriptSource if declarations else JavaScriptSource).grammar())
        self._scripts: dict[Path, _Script] = {}
        self._files: dict[tuple[Path, str], Path | None] = {}
        self._origins: dict[tuple[Path, str], Origin] = {}

    def exports(self, file: Path) -> tuple[dict[str, Origin], bool]:
        """The exported names, and whether those are all of them."""
        found: dict[str, Origin] = {}
        is_complete = True
        for holder in self._with_stars(file, set()):
            is_complete = is_complete and holder is not None and self._script(holder).is_module
            for name in self._script(holder).exports if holder else ():
                if holder and name not in found and (holder == file or name != "default"):
                    found[name] = self._exported(holder, name)
        return found, is_complete

    def _with_stars(self, file: Path | None, seen: set[Path]) -> Iterator[Path | None]:
        """The file, then all that it passes on with `export *`. None stands for one outside the release."""
        if file is None:
            yield None
        elif file not in seen:
            seen.add(file)
            yield file
            for module in self._script(file).stars:
                yield from self._with_stars(self._file(file, module), seen)

    def _exported(self, file: Path, name: str) -> Origin:
        if (file, name) not in self._origins:
            # Also the answer for a name that leads back to itself.
            self._origins[file, name] = Origin(str(file), name)
            holders = (h for h in self._with_stars(file, set()) if h and name in self._script(h).exports)
            if holder := next(holders, None):
                self._origins[file, name] = self._followed(holder, self._script(holder).exports[name])
        return self._origins[file, name]

    def _followed(self, file: Path, link: _Link) -> Origin:
        script = self._script(file)
        if link.module is not None:
            target = self._file(file, link.module)
            is_inside = target and link.name != _WHOLE
            origin = self._exported(target, link.name) if target and is_inside else None
            origin = origin or Origin(str(target or link.module), link.name)
        elif link.name in script.imports:
            origin = self._followed(file, script.imports[link.name])
        else:
            origin = self._declared(file, link.name, script.declarations.get(link.name, []))
        return origin if link.deprecated is None else origin._replace(deprecated=link.deprecated)

    def _declared(self, file: Path, name: str, declarations: list[tuple[Node, str | None]]) -> Origin:
        if not (declarations and self._are_declarations):
            return Origin(str(file), name)
        text = b"".join(_NOISE.sub(b"", node.text or b"") for node, _ in declarations)
        tags = [tag for _, tag in declarations]
        is_type = all(node.type in _TYPES for node, _ in declarations)
        # A tag on one overload does not deprecate the name.
        return Origin(
            str(file), name, blake2b(text, digest_size=8).hexdigest(), is_type, None if None in tags else tags[0]
        )

    def _file(self, importer: Path, module: str) -> Path | None:
        key = (importer.parent, module)
        if key not in self._files:
            path = Path(os.path.normpath(importer.parent / module))
            options = [path, Path(f"{path}.js"), path / "index.js"] if module.startswith(".") else []
            files = (self.readable(declaration_file(o) if self._are_declarations else o) for o in options)
            self._files[key] = next(filter(None, files), None)
        return self._files[key]

    def readable(self, path: Path) -> Path | None:
        return path if path.is_file() and path.resolve().is_relative_to(self._root) else None

    def _script(self, file: Path) -> _Script:
        if file not in self._scripts:
            script = self._scripts[file] = _Script()
            statements, tag = self._parser.parse(file.read_bytes()).root_node.named_children, None
            for node in statements:
                if node.type == "comment":
                    tag = _tag(node) if _text(node).startswith("/**") else tag
                    continue
                _read_statement(script, node, tag)
                tag = None
            # A declaration file exports all that it declares, unless it has an export list or assignment.
            exported = (node for node in statements if node.type == "export_statement")
            if (
                self._are_declarations
                and script.is_module
                and all(n.child_by_field_name("declaration") for n in exported)
            ):
                default = script.exports.get("default", _Link("")).name
                script.exports = {name: _Link(name) for name in script.declarations if name != default} | script.exports
        return self._scripts[file]


def _read_statement(script: _Script, node: Node, tag: str | None) -> None:
    source = node.child_by_field_name("source")
    module = _name(source) if source else None
    if node.type == "import_statement":
        clauses = (clause for clause in node.named_children if clause.type == "import_clause")
        for piece in (piece for clause in clauses for piece in clause.named_children):
            if piece.type == "named_imports":
                script.imports |= _specifiers(piece, module, None)
            elif piece.type == "namespace_import":
                script.imports[_name(piece.named_children[-1])] = _Link(_WHOLE, module)
            else:
                script.imports[_name(piece)] = _Link("default", module)
    elif node.type != "export_statement":
        _declare(script, node, tag)
    elif not has_token(node, "="):
        script.is_module = True
        _read_export(script, node, module, tag)


def _read_export(script: _Script, node: Node, module: str | None, tag: str | None) -> None:
    declaration = node.child_by_field_name("declaration")
    names = _declare(script, declaration, tag) if declaration else []
    if has_token(node, "default"):
        value = node.child_by_field_name("value")
        is_name = value is not None and value.type == "identifier"
        script.exports["default"] = _Link(_text(value) if value and is_name else "".join(names[:1]), None, tag)
        return
    script.exports |= {name: _Link(name) for name in names}
    if module and has_token(node, "*"):
        script.stars.append(module)
    for piece in node.named_children:
        if piece.type == "export_clause":
            script.exports |= _specifiers(piece, module, tag)
        elif piece.type == "namespace_export":
            script.exports[_name(piece.children[-1])] = _Link(_WHOLE, module, tag)


def _specifiers(clause: Node, module: str | None, shared_tag: str | None) -> dict[str, _Link]:
    links, tag = {}, shared_tag
    for node in clause.named_children:
        if node.type == "comment":
            tag = _tag(node)
        elif name := node.child_by_field_name("name"):
            links[_name(node.child_by_field_name("alias") or name)] = _Link(_name(name), module, tag)
            tag = shared_tag
    return links


def _declare(script: _Script, node: Node, tag: str | None) -> list[str]:
    if node.type in ("ambient_declaration", "expression_statement") and node.named_children:
        return _declare(script, node.named_children[0], tag)
    is_list = node.type in ("lexical_declaration", "variable_declaration")
    names = []
    for declaration in node.named_children if is_list else [node]:
        for name in _bound(declaration.child_by_field_name("name")):
            script.declarations[name].append((declaration, tag))
            names.append(name)
    return names


def _bound(node: Node | None) -> Iterator[str]:
    if node is None:
        return
    if node.type.endswith(("identifier", "identifier_pattern")):
        yield _text(node)
    elif inner := node.child_by_field_name("value") or node.child_by_field_name("left"):
        yield from _bound(inner)
    elif node.type.endswith("_pattern"):
        yield from (name for child in node.named_children for name in _bound(child))


def _tag(comment: Node) -> str | None:
    """The text of a JSDoc comment's `@deprecated` tag, which may be empty."""
    found = _TAG.search(re.sub(r"(?m)^\s*\* ?", "", _text(comment)[3:-2]))
    return " ".join(re.sub(r"\{@link\s+([^}]*)\}", r"\1", found[1]).split()) if found else None


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _name(node: Node) -> str:
    return _text(node).strip("\"'")
