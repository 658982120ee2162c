"""A test for a member and the uses that it protects change together, or not at all."""

from collections import defaultdict
from collections.abc import Iterable

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.fallbacks import tests_of_old_name
from lastcall.fixes.grading import drafted
from lastcall.fixes.verification.members import edit_over, new_name
from lastcall.model import Withheld
from lastcall.syntax.document import field, parts, replacement, span_of
from lastcall.syntax.source import Source

_WRAPPERS = ("as_expression", "non_null_expression", "parenthesized_expression")


class Guards:
    """The tests in one document, each linked with the uses that it protects."""

    def __init__(self, matches: Iterable[Match]) -> None:
        self._matches: dict[str, dict[Node, Match]] = defaultdict(dict)
        for match in matches:
            if match.code and match.code.role in ("member", "name") and not match.argument:
                self._matches[match.rule.code][match.code.node] = match
        self._links: dict[str, dict[Node, set[Node]]] = {}

    def follow(self, match: Match, draft: Draft) -> Withheld | None:
        """Adds the fixes of all that is linked with the match to its draft. Refuses if one of them has none."""
        code = match.rule.code
        if match.code is None or match.code.node not in self._matches[code]:
            return None
        source, matches = match.source, self._matches[code]
        # The uses come first, since the fix of one may change its test too.
        for node in sorted(self._group(match), key=lambda node: node not in matches or not matches[node].call):
            other = matches.get(node)
            if node != match.code.node:
                draft.review(f"A condition tests for `{match.name}`, which some versions may lack.")
            is_done = edit_over(source, node, draft) or _take_along(match, node, other, draft)
            if not is_done:
                line = source.text.line_of(node.start_byte) + 1
                return Withheld(f"A test for `{match.name}` and its use must change together, and line {line} cannot.")
            if other and _makes_test_true(other, draft):
                return Withheld(f"The code tests for `{match.name}`, and its replacement would always pass that test.")
        return None

    def _group(self, match: Match) -> list[Node]:
        code = match.rule.code
        if code not in self._links:
            self._links[code] = _links(self._matches[code])
        group, seen = [match.reference.node], {match.reference.node}
        for node in group:
            group += sorted(self._links[code][node] - seen, key=span_of)
            seen |= self._links[code][node]
        return group


def _links(matches: dict[Node, Match]) -> dict[Node, set[Node]]:
    """For each use its tests, and for each test its uses."""
    pairs = [
        (node, reference.node if (reference := use.source.reference(test)) else test)
        for node, use in matches.items()
        for test in tests_of_old_name(use)
    ]
    # A test with no use behind it, as in a helper, may protect any call in the file.
    linked = {test for _, test in pairs}
    for node, test in matches.items():
        if node not in linked and _is_tested(test.source, test.reference.expression):
            pairs += [(other, node) for other, use in matches.items() if use.call and use.name == test.name]
    links = defaultdict(set)
    for first, second in pairs:
        links[first].add(second)
        links[second].add(first)
    return links


def _take_along(match: Match, node: Node, other: Match | None, draft: Draft) -> bool:
    """Adds the fix of another finding to the draft, or renames the string of `hasattr`. False if that cannot be."""
    if other:
        part = drafted(other)
        if not isinstance(part, Draft) or draft.conflicts(part):
            return False
        draft.absorb(part)
    elif node.type.startswith("string"):
        new = new_name(match, draft)
        if new is None:
            return False
        draft.edit(match.source, replacement(node, match.source.string(node).replace(match.name, new)))
    return True


def _makes_test_true(match: Match, draft: Draft) -> bool:
    """Whether the code asks if the member is there, and the draft puts something else than a member in its place."""
    source, reference = match.source, match.reference
    edit = edit_over(source, reference.node, draft)
    if edit is None or reference.receiver is None or edit.start >= reference.receiver.end_byte:
        return False
    return _is_tested(source, reference.expression) and not edit.text.startswith(source.string(reference.receiver))


def _is_tested(source: Source, expression: Node) -> bool:
    outer = expression.parent
    if outer is None or outer.type in _WRAPPERS:
        return outer is not None and _is_tested(source, outer)
    sign = source.string(field(outer, "operator"))
    if sign in ("&&", "and", "||", "or"):
        return (sign in ("&&", "and") and parts(outer)[0] == expression) or _is_tested(source, outer)
    is_compared = any(source.string(side) in ("undefined", "null") for side in parts(outer)) and "=" in sign
    return sign in ("!", "typeof") or is_compared or field(outer, "condition") == expression
