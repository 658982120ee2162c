"""Whether the code itself says that a value may be missing."""

from tree_sitter import Node

from lastcall.deprecations.context import Context
from lastcall.syntax.document import field, has_token, parts
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Instance, Member, Plain, Term
from lastcall.syntax.typescript.nodes import key_node, key_text, operator, unwrapped

_MAX_HOPS = 8


def may_be_absent(context: Context, term: Term | None, hops: int = _MAX_HOPS) -> bool:
    source = context.source
    if isinstance(term, Member):
        shapes = context.value(term.of).shapes
        return any(_is_optional_member(shape.source, shape.node, term.name) for shape in shapes)
    if isinstance(term, Instance):
        return isinstance(term.of, Node) and _admits_nothing(source, term.of)
    if not isinstance(term, Node) or hops == 0:
        return term is Plain.NOTHING
    node = unwrapped(term)
    inner: list[Term | None] = []
    if node.type in ("undefined", "null") or operator(node) in ("&&", "void") or field(node, "optional_chain"):
        return True
    if node.type == "ternary_expression":
        inner += parts(node)[1:]
    elif operator(node) in ("??", "||"):
        inner.append(parts(node)[-1])
    elif node.type == "member_expression":
        inner.append(source.term(node))
    elif source.reads_variable(node) and (variable := source.variable(node)):
        for binding in variable.bindings:
            if binding.node.parent and binding.node.parent.type == "optional_parameter":
                return True
            inner += [binding.term, binding.annotation]
    return any(may_be_absent(context, each, hops - 1) for each in inner)


def _is_optional_member(source: Source, shape: Node, name: str) -> bool:
    members = (m for m in parts(field(shape, "body") or shape) if key_text(source, key_node(m)) == name)
    return any(has_token(member, "?") or _admits_nothing(source, field(member, "type")) for member in members)


def _admits_nothing(source: Source, written: Node | None) -> bool:
    if written is not None and written.type in ("type_annotation", "union_type", "parenthesized_type"):
        return any(_admits_nothing(source, option) for option in parts(written))
    return source.string(written) in ("undefined", "null")
