"""What several checks ask about the member that a fix changes, and about its namesakes in the project."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.model import Language
from lastcall.syntax.document import span_of
from lastcall.syntax.names import Reference
from lastcall.syntax.source import Source
from lastcall.text import Edit, encode

CLASSES = ("abstract_class_declaration", "class", "class_declaration", "class_definition")

# What may declare a member. Each starts with the name, which makes the search quick.
_MEMBER = {
    "python": rb"NAME(?<![.\w]NAME)\s*[(\[:=]",
    "typescript": rb"NAME(?<![.\w]NAME)[\"'`\]]*[?!]?(?:\s*[(<=:;}]|[ \t]*[\r\n/])",
}


def is_member_of_class(match: Match) -> bool:
    """Whether the match is on a member of a library's object, not of a module or of the project's own code."""
    reference = match.reference
    if reference.role not in ("member", "definition") or "." not in match.symbol.rpartition("#")[2]:
        return False
    owners = match.context.value(reference.receiver).definitions if reference.receiver else ()
    is_own = any(match.context.resolver.declared(owner, reference.name) is not None for owner in owners)
    return reference.role == "definition" or not is_own


def edit_over(source: Source, node: Node, draft: Draft) -> Edit | None:
    """The edit that replaces the node, alone or with the code around it."""
    edits = draft.files[source.path].edits if source.path in draft.files else []
    return next((edit for edit in edits if edit.start < node.end_byte and node.start_byte < edit.end), None)


def removes_name(match: Match, draft: Draft) -> bool:
    """Whether the code no longer names the member after the fix."""
    edit = edit_over(match.source, match.reference.node, draft)
    return edit is not None and match.reference.name not in re.findall(r"\w+", edit.text)


def new_name(match: Match, draft: Draft) -> str | None:
    """The name that the draft gives the member, if it stays on the same object."""
    edit = edit_over(match.source, match.reference.node, draft)
    is_plain = edit is not None and edit.span == span_of(match.reference.node) and edit.text.isidentifier()
    return edit.text if edit and is_plain else None


def new_members(match: Match, draft: Draft) -> set[str]:
    """The members that the draft writes in the place of the match's, and that the old code did not name."""
    source = match.source
    edit = edit_over(source, match.reference.node, draft)
    if edit is None:
        return set()
    text = f".{edit.text}" if edit.start == match.reference.node.start_byte else edit.text
    return set(re.findall(r"\.(\w+)", text)) - set(re.findall(r"\w+", source.text[edit.span]))


def declaring(name: str, language: Language) -> re.Pattern[bytes]:
    """A needle for the files in which a class, a module or a call's keyword may define a member of this name."""
    return re.compile(_MEMBER[language].replace(b"NAME", re.escape(encode(name))))


def definitions_in(source: Source, name: str) -> Iterator[Reference]:
    return filter(None, map(source.definition, source.references(name)))


def where(source: Source, node: Node) -> str:
    return f"Line {source.text.line_of(node.start_byte) + 1} of {source.path.name}"
