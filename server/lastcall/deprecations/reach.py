"""Picks the rules that a file can reach, so that the others cost it nothing.

A value is only traced to `acme#Client.get` if `acme`, `Client` and `get` are each written somewhere: in the file, or
in a project file that it imports at any remove.
"""

from collections.abc import Callable
from functools import cached_property

from lastcall.interruptions import checkpoint
from lastcall.packs.rules import Rule
from lastcall.packs.ruleset import ALWAYS, PackIndex
from lastcall.packs.spelling import words_of
from lastcall.routes import Route
from lastcall.syntax.source import Source

# Those of a pack's words that the project files around a source hold. None if there are too many files to tell.
WordsAround = Callable[[Source, PackIndex], frozenset[str] | None]


class ReachableRules:
    def __init__(self, source: Source, index: PackIndex, words_around: WordsAround) -> None:
        self._source = source
        self._index = index
        self._words_around = words_around
        self._roots: dict[Route, bool] = {}

    def rules_by_name(self) -> dict[str, list[Rule]]:
        """For each name in the file that is worth tracing, the rules that it may lead to."""
        found = {}
        unusual = filter(self._source.may_refer_to, self._index.unusual_names)
        for name in sorted({*self._source.words_among(self._index.by_words.keys()), *unusual}):
            checkpoint()
            if rules := self._rules(name):
                found[name] = rules
        return found

    def has_module_rules(self) -> bool:
        """Whether an import may have a finding that no name leads to: by a rule about its module, or by a catalogue."""
        spelled = (all(map(self._source.has_word, words_of(route))) for route in self._index.deprecated_modules)
        return self._index.pack.catalogue is not None or any(spelled)

    def admits_guess(self, rule: Rule) -> bool:
        """`when_file_has` limits a guess by name. What is proven is reported in any file."""
        return not rule.when_file_has or any(map(self._source.has_text, rule.gate))

    def _rules(self, name: str) -> list[Rule]:
        by_word = self._index.by_words[name]
        keys = {*self._source.words_among(by_word.keys()), *(by_word.keys() & {ALWAYS})}
        if len(keys) < len(by_word):
            keys = set(by_word) if self._around is None else keys | (by_word.keys() & self._around)
        rules: dict[Rule, None] = {}
        for rule, route in (each for key in keys for each in by_word[key]):
            if rule in rules or not self._may_have_argument(rule):
                continue
            if self._has_route(route, guesses=self.admits_guess(rule)):
                rules[rule] = None
        return list(rules)

    def _may_have_argument(self, rule: Rule) -> bool:
        source = self._source
        if rule.when_file_has or not rule.gate:
            return True
        if any(source.has_word(text) if text.isidentifier() else source.has_text(text) for text in rule.gate):
            return True
        # The text that the rule waits for may be a constant of another file.
        return rule.call_with_variable is not None and rule.call_with_variable.search(source.text.data) is not None

    def _has_route(self, route: Route, *, guesses: bool) -> bool:
        if route.origin == "unknown" and not guesses:
            return False
        if not all(map(self._has_word, words_of(route))):
            return False
        return route.origin != "root" or self._has_root(route.first(0))

    def _has_root(self, root: Route) -> bool:
        """Whether any way to the root is written out. Roots may lead to each other in a circle."""
        if root not in self._roots:
            seen, pending, is_found = {root}, [root], False
            while pending and not is_found:
                for origin in self._index.origins.get(pending.pop(), ()):
                    base = origin.first(0)
                    if base in seen or not all(map(self._has_word, words_of(origin))):
                        continue
                    if base.origin != "root" or self._roots.get(base):
                        is_found = True
                        break
                    seen.add(base)
                    pending.append(base)
            self._roots[root] = is_found
        return self._roots[root]

    def _has_word(self, word: str) -> bool:
        return self._source.has_word(word) or self._around is None or word in self._around

    @cached_property
    def _around(self) -> frozenset[str] | None:
        return self._words_around(self._source, self._index)
