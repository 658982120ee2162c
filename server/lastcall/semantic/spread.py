"""Finds the references that a value from some imports may reach, so that no others need be traced.

It goes forward by whole statements. Whatever a statement binds may hold what the statement reads, so it finds too
much. The tracer, which goes backward, then says what each reference really is.
"""

import re
from collections import deque
from collections.abc import Iterable

from tree_sitter import Node

from lastcall.interruptions import give_way
from lastcall.semantic.tracer import Tracer
from lastcall.syntax.document import field, has_token, span_of, within
from lastcall.syntax.names import ImportStatement, Reference
from lastcall.syntax.source import Source
from lastcall.syntax.typescript.source import JavaScriptSource
from lastcall.text import Span

_WORD = re.compile(rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")
_JSDOC_TYPE = re.compile(rb"@(?:param|type|returns?)\s*\{")
_STATEMENT_ENDINGS = ("_statement", "_definition", "_declaration", "_signature")


class Spread:
    def __init__(self, source: Source, tracer: Tracer) -> None:
        self._source = source
        self._tracer = tracer
        self._found: list[Reference] = []
        # What refers to the names that the scanned statements bind, and has not been followed yet.
        self._pending = deque[Reference]()
        self._quoted: list[Node] = []
        self._scanned: set[int] = set()
        self._regions: set[Span] = set()
        self._member_names: set[str] = set()

    def references(self, imports: Iterable[ImportStatement]) -> list[Reference]:
        """Each once, in no order."""
        source = self._source
        if isinstance(source, JavaScriptSource) and _JSDOC_TYPE.search(source.text.data):
            # A comment may give any variable a library's type.
            self._scan(span_of(source.root))
        for statement in imports:
            is_star = source.language == "python" and not statement.items
            self._scan(span_of(source.root) if is_star else self._region(statement.node))
        while self._pending or self._quoted:
            if self._pending:
                self._follow(self._pending.popleft())
            else:
                self._scan(self._region(self._quoted.pop()))
        return list({each.node: each for each in self._found}.values())

    def _follow(self, reference: Reference) -> None:
        give_way()
        self._found.append(reference)
        region = self._region(reference.node)
        if region in self._regions:
            return
        value = self._tracer.value(self._source, reference.term)
        if value.proven or value.definitions or value.shapes or value.elements:
            self._scan(region)

    def _region(self, node: Node) -> Span:
        """The statement around the node. Of one with a body, other than a class, the part before or after that."""
        chain = [node, *self._source.ancestors(node)]
        statement = next((each for each in chain if each.type.endswith(_STATEMENT_ENDINGS)), chain[-1])
        body = field(statement, "body") or field(statement, "consequence")
        if body is None or within(node, body) or "class" in statement.type:
            return span_of(statement)
        if node.start_byte >= body.end_byte:
            return Span(body.end_byte, statement.end_byte)
        return Span(statement.start_byte, body.start_byte)

    def _scan(self, region: Span) -> None:
        if region in self._regions:
            return
        self._regions.add(region)
        source = self._source
        for word in _WORD.finditer(source.text.data, *region):
            if word.start() not in self._scanned:
                self._scanned.add(word.start())
                node = source.node_at(Span(*word.span()))
                if node.byte_range == word.span():
                    self._visit(node)

    def _visit(self, node: Node) -> None:
        source = self._source
        if node.type == "return" and (function := source.function_of(node)):
            # The function's name is in its own head, or in the statement that holds it.
            self._scan(self._region(function))
        if not node.is_named:
            return
        if binding := source.binding(node):
            self._pending += filter(None, map(source.reference, source.uses_of(node)))
            if source.language == "python" and (binding.item or binding.scope == source.root):
                self._add_quoted(source.string(node))
        reference = source.reference(node)
        if reference is None:
            if _declares_member(node):
                self._add_members(source.string(node))
            return
        if reference.role != "name":
            self._found.append(reference)
        is_keyword = reference.expression.type == "keyword_argument"
        if (reference.role == "definition" and not is_keyword) or source.is_assigned(reference.expression):
            self._add_members(reference.name)
        elif source.language == "python" and source.call(reference.expression):
            self._enter(reference)

    def _add_quoted(self, name: str) -> None:
        """A Python type may stand in quotes, in an annotation or a cast."""
        source = self._source
        for offset in source.offsets(name):
            if source.text.data[offset - 1 : offset] in (b'"', b"'", b"["):
                node = source.node_at(Span(offset, offset + 1))
                if node.type == "string_content":
                    self._quoted.append(node)

    def _add_members(self, name: str) -> None:
        if name and name not in self._member_names:
            self._member_names.add(name)
            self._pending += (each for each in self._source.references(name) if each.role in ("member", "import"))

    def _enter(self, callee: Reference) -> None:
        """A Python parameter holds what the file's own calls pass for it."""
        for function in self._tracer.value(self._source, callee.term).definitions:
            self._scan(self._region(function.node))


def _declares_member(name: Node) -> bool:
    """Whether this is a key of a type, or a constructor's parameter that is also a field."""
    parent = name.parent
    if parent is not None and parent.type.endswith("_parameter"):
        return has_token(parent, "readonly") or parent.children[0].type in ("accessibility_modifier", "decorator")
    return name.type == "property_identifier"
