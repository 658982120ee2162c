"""Finds the argument or the defined value that a rule is about, and tests what it holds."""

import re

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.packs.rules import ArgumentChange, Rule
from lastcall.packs.schema import listed
from lastcall.packs.symbols import is_symbol
from lastcall.syntax.document import field, parts
from lastcall.syntax.names import Reference
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Argument, Call
from lastcall.syntax.typescript.kinds import kind_of

_BYTES = re.compile(r"r?br?['\"]", re.IGNORECASE)
_TYPES = {
    "string": ("string", "concatenated_string", "template_string"),
    "integer": ("integer", "number"),
    "float": ("float",),
    "list": ("list", "tuple", "list_comprehension", "array"),
    "dictionary": ("dictionary", "dictionary_comprehension", "object"),
    "set": ("set", "set_comprehension"),
}


def names_of(which: int | str, rule: Rule) -> set[int | str]:
    """A keyword with its position, or a position with its keyword, where the rule lists its `parameters`."""
    pairs = enumerate(rule.parameters or ())
    return next(({*pair} for pair in pairs if which in pair), {which})


def find_argument(source: Source, call: Call, rule: Rule, which: int | str) -> Argument | None:
    names = names_of(which, rule)
    given = [*call.arguments, *source.keywords(call)]
    return next((argument for argument in given if argument.position in names or argument.keyword in names), None)


def chosen_argument(source: Source, call: Call, rule: Rule, keys: Rule | ArgumentChange) -> Argument | None:
    """The argument that `keys.arg` names, if it is passed in the way that `keys.passed` asks for."""
    argument = None if keys.arg is None else find_argument(source, call, rule, keys.arg)
    if argument is None or keys.passed is None:
        return argument
    return argument if keys.passed == ("keyword" if argument.keyword else "position") else None


def defined_value(reference: Reference) -> Argument | None:
    """`NAME = value`, or a member of a literal, as if it were a keyword argument."""
    member = reference.expression
    value = field(member, "value") or field(member, "right")
    return Argument(member, value, None, reference.name, reference.node) if value else None


def list_items(value: Node) -> list[Argument]:
    return [Argument(item, item) for item in parts(value)] if value.type in ("list", "tuple", "array") else []


def item_code(rule: Rule) -> str | None:
    """The code for one item, if the rule's `set_code` makes a list. Such a list can join another."""
    code = rule.set_code or ""
    if rule.each:
        return code or None
    return code[1:-1] if code.startswith("[") and code.endswith("]") else None


def matching_value(match: Match, keys: Rule | ArgumentChange, value: Node) -> str | None:
    """The value as a message shows it, if it is one of those that the `equals` keys name."""
    source, context = match.source, match.context
    literal = context.resolver.literal(source, value) if keys.equals or keys.equals_type == "string" else None
    text = literal.source.literal_text(literal.node) if literal else None
    if text is not None and (text in listed(keys.equals) or keys.equals_type == "string"):
        return text
    written = " ".join(source.string(value).split())
    if keys.equals_type and value.type in _TYPES[keys.equals_type] and not _BYTES.match(written):
        return written
    if keys.equals_type and source.language == "typescript" and kind_of(source, value) == keys.equals_type:
        return written
    for code in listed(keys.equals_code):
        if is_symbol(code):
            if context.evidence(value, code) == "proven":
                return written
        elif code.replace(" ", "") == written.replace(" ", ""):
            return written
    return None
