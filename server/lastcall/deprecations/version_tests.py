"""Recognises a condition on the version of Python, of Node or of a package, and tells which side is the older."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lastcall.deprecations.context import Context
from lastcall.syntax.document import descendants, field, parts, within
from lastcall.syntax.names import Reference
from lastcall.syntax.source import Source

_VERSION_WORDS = ("version", "VERSION", "versions", "__version__", "version_info", "hexversion")
_LOOKUPS = ("get_distribution", "get_version", "python_version", "python_version_tuple")
_MEMBERS = ("attribute", "member_expression")
_COMPARISONS = ("comparison_operator", "binary_expression")
_OLDER_IF_TRUE = {"<": True, "<=": True, "lt": True, "lte": True, ">": False, ">=": False, "gt": False, "gte": False}
_WORD = re.compile(r"[\w$]+")
_MAX_STEPS = 4
_MAX_TEST_BYTES = 300


def may_test_version(context: Context, source: Source) -> bool:
    """A quick look at the file. A flag such as `PY312` is by custom imported from a `compat` module."""
    return any(map(source.has_text, ("compat", "PY", "VERSION"))) or bool(context.once(_version_names, source))


def is_older_side(context: Context, condition: Node, has_failed: bool) -> bool:
    """Whether code that runs when the condition holds, or when it fails, is there for older versions."""
    return (not has_failed) in context.once(_older_sides, condition)


def _older_sides(context: Context, condition: Node) -> set[bool]:
    source = context.source
    names = context.once(_version_names, source)
    if condition.end_byte - condition.start_byte > _MAX_TEST_BYTES:
        return set()
    names_version = any(word in names or _is_flag(source, word) for word in _WORD.findall(source.string(condition)))
    return _outcomes(context, source, condition, _MAX_STEPS) if names_version else set()


def _version_names(context: Context, source: Source) -> set[str]:
    """The words that give a version, and the variables that are worked out from those."""
    nodes = list(_versions(context, source, None))
    names = set(map(source.string, nodes))
    while nodes:
        holder = source.enclosing(nodes.pop(), ("assignment", "variable_declarator"))
        is_short = holder is not None and holder.end_byte - holder.start_byte <= _MAX_TEST_BYTES
        if is_short and (name := source.string(parts(holder)[0])) not in names:
            names.add(name)
            nodes += source.occurrences(name)
    return names


def _is_flag(source: Source, word: str) -> bool:
    """Whether the word may name a constant in which another file keeps a test of the version."""
    return word.isupper() and (source.has_text("compat") or "PY" in word or "VERSION" in word)


def _outcomes(context: Context, source: Source, test: Node, steps: int) -> set[bool]:
    """The values of the test that may mean an older version: none if it is about something else, both if unclear."""
    if not steps or test.end_byte - test.start_byte > _MAX_TEST_BYTES:
        return set()
    inside = parts(test)
    if test.type == "parenthesized_expression":
        return _outcomes(context, source, inside[0], steps)
    if test.type == "not_operator" or source.string(field(test, "operator")) == "!":
        return {not value for value in _outcomes(context, source, inside[0], steps)}
    if test.type in ("identifier", *_MEMBERS):
        return {
            value
            for where, held in _values(context, source, test)
            for value in _outcomes(context, where, held, steps - 1)
        }
    if test.type in _COMPARISONS and len(inside) == 2:
        operands, sign = inside, source.string(inside[0].next_sibling)
    elif call := source.call(field(test, "function") or test):
        operands, sign = (
            [call.callee, *(a.value for a in call.arguments)],
            source.string(call.callee).rpartition(".")[2],
        )
        operands = operands[1:] if sign in _OLDER_IF_TRUE else operands
    else:
        operands, sign = inside, ""
    place = next((n for n, operand in enumerate(operands) if _holds_version(context, source, operand, steps)), None)
    if place is None:
        return set()
    return {_OLDER_IF_TRUE[sign] == (place == 0)} if sign in _OLDER_IF_TRUE else {True, False}


def _holds_version(context: Context, source: Source, expression: Node, steps: int) -> bool:
    if not steps or expression.end_byte - expression.start_byte > _MAX_TEST_BYTES:
        return False
    if next(_versions(context, source, expression), None):
        return True
    names = (node for node in descendants(expression) if node.type == "identifier" and source.reads_variable(node))
    held = (found for name in names for found in _values(context, source, name))
    return any(_holds_version(context, where, value, steps - 1) for where, value in held)


def _versions(context: Context, source: Source, scope: Node | None) -> Iterator[Node]:
    """Each `sys.version_info`, `version("acme")` or the like. A `version` of the project's own data is none."""
    for word in filter(source.has_word, (*_VERSION_WORDS, *_LOOKUPS)):
        for node in source.occurrences(word, scope):
            reference = source.reference(node) if node.type.endswith("identifier") else None
            if reference is None or reference.role not in ("member", "name"):
                continue
            if not _is_parser(source, reference.expression) and _is_of_a_package(context, source, reference):
                yield node


def _is_parser(source: Source, expression: Node) -> bool:
    """The `version` of `version.parse(text)` is a module of `packaging`."""
    parent = expression.parent
    return parent is not None and parent.type in _MEMBERS and source.string(parts(parent)[-1]) in ("parse", "Version")


def _is_of_a_package(context: Context, source: Source, reference: Reference) -> bool:
    head = reference.expression
    while head.type in _MEMBERS:
        head = parts(head)[0]
    variable = source.variable(head) if head.type == "identifier" else None
    item = variable.bindings[0].item if variable else None
    if item and item.statement.module:
        return not item.statement.module.startswith(".")
    if variable is None and source.string(head) == "process":
        return True
    # Such as the `version` of the object that a host hands to its plugins.
    return (
        source is context.source and reference.receiver is not None and bool(context.value(reference.receiver).proven)
    )


def _values(context: Context, source: Source, name: Node) -> Iterator[tuple[Source, Node]]:
    """What a variable is set to, in this file or, for a constant, in the one that it is imported from."""
    head = parts(name)[0] if name.type in _MEMBERS else name
    variable = source.variable(head) if head.type == "identifier" else None
    if variable is None:
        return
    for binding in variable.bindings:
        item = binding.item
        if item is None:
            if head == name and isinstance(binding.term, Node) and not within(name, binding.term):
                yield source, binding.term
            continue
        module, wanted = item.statement.module or "", item.name or ""
        if head != name:
            dot = "." if wanted and not module.endswith(".") else ""
            module, wanted = module + dot + wanted, source.string(parts(name)[-1])
        other = context.project.module(source, module) if module and _is_flag(source, wanted) else None
        declared = other.declared(other.root, wanted) if isinstance(other, Source) else None
        if declared and isinstance(other, Source):
            yield from ((other, each.term) for each in declared.bindings if isinstance(each.term, Node))
