"""Tells a deliberate fallback for older versions from a plain use."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from lastcall.deprecations.arguments import item_code
from lastcall.deprecations.context import Match
from lastcall.deprecations.version_tests import is_older_side, may_test_version
from lastcall.packs.schema import listed
from lastcall.packs.symbols import last_name
from lastcall.syntax.document import descendants, field, parts, within
from lastcall.syntax.python.paths import dotted_path
from lastcall.syntax.source import Source

# A larger piece of code is a `try` block, whose variables are not feature tests.
_MAX_TEST_BYTES = 200
_MEMBERS = ("attribute", "member_expression")


def is_fallback(match: Match) -> bool:
    """Whether this code is there for older versions: behind a test of the version, or of what the library has."""
    signs = (_follows_failed_attempt, _retries, _is_behind_version_test, _is_behind_feature_test, _copes_with_removal)
    return any(sign(match) for sign in signs)


def holds_fallback(match: Match) -> bool:
    """Whether this is a name that gets the old API from a fallback, by an import or an assignment."""
    source, reference = match.source, match.reference
    if reference.role != "name":
        return False
    if match.item:
        return is_fallback(match.but(code=source.item_reference(match.item)))
    variable = source.variable(reference.node)
    values = [each.term for each in variable.bindings if isinstance(each.term, Node)] if variable else []
    given = [
        found for value in values for node in source.occurrences(match.name, value) if (found := source.reference(node))
    ]
    return any(is_fallback(match.but(code=each)) for each in given)


def _copes_with_removal(match: Match) -> bool:
    """Whether Python code goes on without the name. A plugin that goes on without its host's API is broken anyway."""
    source, node = match.source, match.reference.node
    if source.language != "python" or not (match.rule.is_gone and match.rule.pack.spec.package) or match.argument:
        return False
    if match.reference.role not in ("import", "module"):
        conditions = _conditions(match) if source.has_word("hasattr") else []
        tests = (test for test, has_failed in conditions if not has_failed)
        return any(re.match(rf"hasattr\(.*['\"]{re.escape(match.name)}['\"]", source.string(test)) for test in tests)
    attempts = (outer for outer in source.ancestors(node) if within(node, field(outer, "body")))
    handlers = (part for attempt in attempts for part in parts(attempt) if part.type == "except_clause")
    return any(
        source.mentions(parts(handler)[0], ["ImportError", "ModuleNotFoundError"])
        and not any(each.type == "raise_statement" for each in parts(parts(handler)[-1]))
        for handler in handlers
    )


def _retries(match: Match) -> bool:
    """Whether Python code asks again, after it found that a member or a keyword is missing."""
    source, reference = match.source, match.reference
    if source.language != "python" or not source.has_word("TypeError" if match.argument else "AttributeError"):
        return False
    handler = source.enclosing(reference.node, ("except_clause", "function_definition"))
    caught, attempt = field(handler, "value"), field(handler.parent, "body") if handler else None
    if caught is None or attempt is None:
        return False
    has_moved = not match.argument and match.name in match.rule.successors(match.symbol)
    if has_moved and source.mentions(caught, ["AttributeError"]):
        tried = filter(None, map(source.reference, source.occurrences(match.name, attempt)))
        return any(
            each.receiver and source.string(each.receiver) != source.string(reference.receiver) for each in tried
        )
    if len(parts(attempt)) > 1:
        return False
    if match.argument:
        return source.mentions(caught, ["TypeError"]) and source.mentions(attempt, [reference.name])
    # Where the replacement is known, only an attempt at that one counts.
    if reference.receiver is None or match.rule.successors(match.symbol):
        return False
    return source.mentions(caught, ["AttributeError"]) and f"{source.string(reference.receiver)}." in source.string(
        attempt
    )


def _is_behind_version_test(match: Match) -> bool:
    if not match.context.once(may_test_version, match.source):
        return False
    return any(is_older_side(match.context, test, has_failed) for test, has_failed in _conditions(match))


def _is_behind_feature_test(match: Match) -> bool:
    """Whether the code runs only where `hasattr` finds that the library lacks something."""
    source, package = match.source, match.symbol.partition("#")[0].partition(".")[0]
    if source.language != "python" or not source.has_word("hasattr"):
        return False
    for test, has_failed in _conditions(match):
        call = source.call(field(test, "function") or test) if has_failed else None
        if call and call.arguments and source.string(call.callee) == "hasattr":
            path = dotted_path(source, call.arguments[0].value)
            if path and path.partition(".")[0] == package:
                return True
    return False


def _conditions(match: Match) -> list[tuple[Node, bool]]:
    """Each test that decides whether the use runs, with whether it runs when the test fails."""
    source = match.source
    # A test also guards the functions that are written inside what it guards.
    places = [match.reference.node]
    while function := source.function_of(places[-1]):
        places.append(function)
    return [found for place in places for found in source.tried_before(place) if "block" not in found[0].type]


def _follows_failed_attempt(match: Match) -> bool:
    """Whether this code runs only after the replacement was looked for, or tried, in vain."""
    rule, reference = match.rule, match.reference
    names = rule.successors(match.symbol) or ([rule.set] if rule.set else [last_name(n) for n in listed(rule.imports)])
    if reference.role == "module":
        statement = reference.statement
        names = [item.local for item in statement.items] if statement else []
    elif reference.role != "import":
        # Where only the module changes, the name alone says nothing about which one is meant.
        names = [name for name in names if name != match.name]
    elif match.item and match.item.statement.module:
        names = [*names, match.item.local]
    if not any(map(match.source.has_text, names)):
        return False
    if reference.role == "definition" and reference.receiver:
        is_beside = any(match.source.member(reference.receiver, name) is not None for name in names)
        return is_beside and item_code(rule) is None
    tried = match.source.tried_before(reference.node)
    return any(failed and _is_about(match.source, code, names) for code, failed in tried)


def tests_of_old_name(match: Match) -> list[Node]:
    """Where the conditions around a use ask whether the old API is there, themselves or by way of a variable."""
    source = match.source
    # Code that runs where a plain test for the member fails is not protected by it.
    tests = [test for test, has_failed in _conditions(match) if not has_failed or test.type not in _MEMBERS]
    variables = filter(None, (source.variable(test) for test in tests if test.type == "identifier"))
    tests += [binding.term for each in variables for binding in each.bindings if isinstance(binding.term, Node)]
    mentions = (node for test in tests for node in source.occurrences(match.name, test))
    return [node for node in mentions if node != match.reference.node and _asks_for(match, node)]


def _asks_for(match: Match, name: Node) -> bool:
    """Whether this mention of the name, in a condition, may be a test that it is there."""
    source, reference = match.source, match.source.reference(name)
    if reference is None:
        outer = source.enclosing(name, ("binary_expression", "call", "call_expression"))
        asking = source.string(field(outer, "operator") or field(outer, "function"))
        return asking == "in" or asking.endswith(("hasattr", "hasOwn", "hasOwnProperty"))
    outer = reference.expression.parent
    # As in `isinstance(value, Mapping)`.
    is_argument = source.language == "python" and outer is not None and outer.type in ("argument_list", "tuple")
    return reference.role == match.reference.role and not is_argument and not _is_called(source, name)


def _is_called(source: Source, name: Node) -> bool:
    reference = source.reference(name)
    return reference is not None and source.call(reference.expression) is not None


def _is_about(source: Source, code: Node, names: Sequence[str]) -> bool:
    if source.mentions(code, names):
        return True
    if code.end_byte - code.start_byte > _MAX_TEST_BYTES or not any(map(source.has_word, names)):
        return False
    # The test may be held in a variable.
    reads = (node for node in descendants(code) if node.type == "identifier" and source.reads_variable(node))
    for variable in filter(None, map(source.variable, reads)):
        for binding in variable.bindings:
            if isinstance(binding.term, Node) and _only_looks(source, binding.term, names):
                return True
            if binding.item and binding.item.name in names:
                return True
    return False


def _only_looks(source: Source, value: Node, names: Sequence[str]) -> bool:
    mentions = [node for name in names for node in source.occurrences(name, value)]
    return bool(mentions) and not any(_is_called(source, node) for node in mentions)
