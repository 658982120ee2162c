"""The types that JavaScript states in comments. Only a plain or imported type name is understood."""

import re

from tree_sitter import Node

from lastcall.syntax.source import Source
from lastcall.syntax.terms import Import, Instance, Member, Term, UnknownNamed

_TYPE = (
    r"""\{\s*[?!]?(?:import\(['"](?P<module>[^'"\n]+)['"]\)\.)?(?P<name>[\w$]+)"""
    r"""(?:\[['"](?P<member>[\w$]+)['"]\])?(?:\s*\|\s*(?:null|undefined))*=?\s*\}"""
)
# How many bytes of line comments may stand between a comment and what it documents.
_MAX_GAP = 240
# What a comment documents when it stands before one of these is the declaration inside.
_HOLDERS = frozenset(
    {"assignment_expression", "export_statement", "expression_statement", "lexical_declaration", "pair"}
    | {"variable_declaration", "variable_declarator"}
)


def parameter_type(source: Source, function: Node, name: str) -> Term | None:
    if not name or not source.has_word("param"):
        return None
    return _stated(source, rf"@param\s+{_TYPE}\s+\[?{re.escape(name)}(?![\w$.])", _comment_on(source, function))


def variable_type(source: Source, declaration: Node) -> Term | None:
    return _stated(source, rf"@type\s+{_TYPE}", _comment_on(source, declaration))


def _comment_on(source: Source, node: Node | None) -> str:
    if source.path.suffix in (".ts", ".tsx", ".mts", ".cts"):
        return ""
    while node is not None:
        start = node.start_byte
        # Finding a sibling is slow, so the bytes are asked first.
        before = node.prev_sibling if b"*/" in source.text.data[max(start - _MAX_GAP, 0) : start] else None
        while before is not None and before.type == "comment":
            if source.string(before).startswith("/*"):
                return source.string(before)
            before = before.prev_sibling
        node = parent if (parent := node.parent) and parent.type in _HOLDERS else None
    return ""


def _stated(source: Source, pattern: str, text: str, hops: int = 4) -> Term | None:
    found = re.search(pattern, text) if text and hops else None
    if found is None:
        return None
    name = found["name"]
    term = Member(Import(found["module"]), name) if found["module"] else _defined(source, name, hops)
    return Instance(Member(term, found["member"]) if found["member"] else term)


def _defined(source: Source, name: str, hops: int) -> Term:
    if item := source.sole_import(name):
        return source.item_reference(item).term
    text, word = str(source.text) if source.has_word("import") else "", rf"{re.escape(name)}(?![\w$])"
    imported = rf"""@import\s*\{{[^}}]*?(?<![\w$])(?:(?P<name>[\w$]+)\s+as\s+)?{word}[^}}]*\}}\s*from\s*['"]([^'"]+)"""
    if found := re.search(imported, text):
        return Member(Import(found[2]), found["name"] or name)
    return _stated(source, rf"@typedef\s+{_TYPE}\s+{word}", text, hops - 1) or UnknownNamed(name)
