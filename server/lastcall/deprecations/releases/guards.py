"""Tells whether the project's code expects that a name may be missing, or knows more of a value than its type says."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lastcall.deprecations.matching import origin_of
from lastcall.deprecations.notice import Notice
from lastcall.syntax.document import field, parts, within
from lastcall.syntax.names import Reference
from lastcall.syntax.source import Source

_IMPORT_ERRORS = r"ImportError|ModuleNotFoundError"
_OTHER_ERRORS = r"AttributeError|TypeError"
# A test of a version, or a flag that may hold the result of one: `VERSION < (2,)`, `PYDANTIC_V2`, `pd_lt_2`.
_VERSION_TEST = re.compile(
    r"(?i:version|legacy|_(?:lt|le|gt|ge|lte|gte)_|\b(?:is|has)_?\w*\d)|\b[A-Z][A-Z_]*_V?\d|\bPY\d"
)
_NARROWING = (
    r"\b(?:is|has|assert|type\b)\w*\(\s*RECEIVER\s*[,)]"
    r"|(?:match|[\"'] in) RECEIVER\b|RECEIVER(?: instanceof|\.__class__)"
)
_SUPPRESSED = re.compile(r"@ts-(?:ignore|expect-error|nocheck)|type: *ignore|pyright: *ignore|no-member")


def is_guarded(source: Source, reference: Reference, notice: Notice) -> bool:
    """Whether the use, which `notice` calls broken, is no fault where it stands."""
    item, _ = origin_of(source, reference)
    places = [reference.node, item.node] if item and reference.role != "import" else [reference.node]
    statement = item.statement if item else reference.statement
    if notice.name == "default" and statement and statement.type_only:
        # Nothing is loaded, and a compiler may take the module for its own default.
        return True
    is_import = reference.role in ("import", "module")
    attempt = source.string(field(source.enclosing(reference.node, ("try_statement",)), "body"))
    follows_import = re.search(rf"import [\w.]+\.{re.escape(reference.name)}\b", attempt) is not None
    if any(
        _is_caught(source, node, is_import=is_import or follows_import or node != reference.node) for node in places
    ):
        return True
    tests = [_spelled_out(source, test) for node in places for test in _tests_before(source, node)]
    if _is_probed(source, reference, tests) or _is_in_fallback_function(source, reference.node):
        return True
    if notice.target:
        # Code that is for one version or another may be meant for this one or not.
        return any(map(_VERSION_TEST.search, tests))
    is_conditional_import = (is_import or item is not None) and any(_tests_before(source, places[-1]))
    return is_conditional_import or any(map(_VERSION_TEST.search, tests)) or _is_known_better(source, reference)


def _tests_before(source: Source, node: Node) -> Iterator[Node]:
    """The conditions, and the failed attempts, that decide whether the node runs."""
    place: Node | None = node
    while place is not None:
        yield from (test for test, _ in source.tried_before(place) if "TYPE_CHECKING" not in source.string(test))
        place = source.function_of(place)


def _spelled_out(source: Source, test: Node) -> str:
    """The text of a test, or of what it was given if it is a variable."""
    variable = source.variable(test) if source.reads_variable(test) else None
    given = [each.term for each in variable.bindings if isinstance(each.term, Node)] if variable else []
    return " ".join(map(source.string, [test, *given]))


def _is_caught(source: Source, node: Node, *, is_import: bool) -> bool:
    """Whether a handler goes on without it, or it is itself the fallback in a handler."""
    errors = re.compile(f"{_IMPORT_ERRORS}|Exception|^$" if is_import else f"{_IMPORT_ERRORS}|{_OTHER_ERRORS}")
    for outer in source.ancestors(node):
        if outer.type == "with_statement" and re.search(
            r"(?:suppress|[rR]aises\w*)\(", header := source.string(parts(outer)[0])
        ):
            if errors.search(header) or "aises" in header:
                return True
        elif outer.type == "try_statement":
            for handler in parts(outer):
                if handler.type == "catch_clause" and is_import:
                    return True
                if handler.type == "except_clause" and errors.search(" ".join(map(source.string, parts(handler)[:-1]))):
                    raises = any(each.type == "raise_statement" for each in parts(parts(handler)[-1]))
                    if within(node, parts(handler)[-1]) or (within(node, field(outer, "body")) and not raises):
                        return True
    return False


def _is_in_fallback_function(source: Source, node: Node) -> bool:
    """Whether it is in a private Python function that only the handlers of a failed import use."""
    name = field(source.function_of(node), "name")
    uses = source.uses_of(name) if source.language == "python" and source.string(name).startswith("_") else []
    caught = (field(source.enclosing(use, ("except_clause",)), "value") for use in uses)
    return bool(uses) and all(re.search(_IMPORT_ERRORS, source.string(each)) for each in caught)


def _is_probed(source: Source, reference: Reference, tests: list[str]) -> bool:
    """Whether the code asks for the name before it counts on it."""
    name = re.escape(reference.name)
    if source.language == "python":
        # The name is the string in `hasattr(a, "name")`, or in a `getattr` with a default.
        call = source.enclosing(reference.node, ("call",)) if "string" in reference.node.type else None
        # It is only a piece of an f-string.
        if call and not re.search(rf"['\"][\w.]*{name}['\"]", source.string(call)):
            return True
        if source.string(field(call, "function")) == "hasattr" or len(parts(field(call, "arguments"))) > 2:
            return True
        return any(re.search(rf"attr\(.*['\"]{name}['\"]|['\"]{name}['\"] in ", test, re.DOTALL) for test in tests)
    if reference.role != "member":
        return False
    parent = reference.expression.parent
    around = source.string(parent) if parent else ""
    is_asked = re.match(rf"typeof |.*{name}\s*(?:\?\.\(|\|\||\?\?|&&)", around, re.DOTALL) is not None
    is_plain_script = source.path.suffix not in (".ts", ".tsx", ".mts", ".cts")
    return (is_asked and is_plain_script) or any(re.search(rf"(?:typeof .*|['\"]){name}\b", test) for test in tests)


def _is_known_better(source: Source, reference: Reference) -> bool:
    """Whether the code tests what its receiver is, or tells a type checker to look away."""
    node, data = reference.node, source.text.data
    line_before = data.rfind(b"\n", 0, max(data.rfind(b"\n", 0, node.start_byte), 0)) + 1
    line_end = data.find(b"\n", node.end_byte)
    if _SUPPRESSED.search(data[line_before : line_end if line_end >= 0 else None].decode(errors="replace")):
        return True
    variable = source.variable(reference.receiver) if reference.receiver else None
    if reference.receiver is None or (variable and variable.bindings[0].item):
        return False
    # Only the first of several bases has been asked.
    bases = field(source.enclosing(node, ("class_definition",)), "superclasses")
    if len(parts(bases)) > 1 and re.match(r"self$|cls$|super\(", source.string(reference.receiver)):
        return True
    receiver = re.escape(source.string(reference.receiver))
    # The tracer takes `Name[0]` for a generic class, and does not see what the code puts in a library's attribute.
    if reference.receiver.type == "subscript" and source.string(reference.receiver)[0].isupper():
        return True
    if reference.receiver.type == "attribute" and re.search(rf"{receiver} *=[^=]".encode(), data):
        return True
    scope = source.root
    for outer in source.ancestors(node):
        scope = source.function_of(outer) or scope
    return re.search(_NARROWING.replace("RECEIVER", receiver), source.string(scope)) is not None
