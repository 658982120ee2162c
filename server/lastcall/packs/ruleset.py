"""The rules of several packs, indexed for the engine."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from lastcall.packs.rules import Pack, Rule
from lastcall.packs.schema import listed
from lastcall.packs.spelling import is_plain_word, words_of
from lastcall.packs.symbols import last_name, likely_route, module_route, root_route
from lastcall.packs.validation import suggestion
from lastcall.routes import RESULT, Route

# In `PackIndex.by_words`, the key of a route that needs no word besides its last name.
ALWAYS = ""

# The module that a pack names for what needs no import.
BUILTINS = {"python": "builtins", "typescript": "globalThis"}

_WORD = re.compile(r"[\w$]+")


def _first_word(module: str) -> str:
    word = _WORD.search(module)
    return word[0] if word else module


class PackIndex:
    """One pack's rules about code, by the last name that they match and by route."""

    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.by_name: dict[str, list[Rule]] = defaultdict(list)
        self.roots: dict[Route, list[Route]] = defaultdict(list)
        self.origins: dict[Route, list[Route]] = defaultdict(list)
        self.defined_names: set[str] = set()
        self.shapes: list[tuple[frozenset[str], Route]] = []
        self._by_route: dict[Route, list[Rule]] = defaultdict(list)
        # The rules that stand for the catalogue's findings, by their kind.
        self.models = {rule.catalogue: rule for rule in pack.rules if rule.catalogue and not rule.homeless}
        # What to do instead, for a removed export that the catalogue finds nowhere else.
        self.homeless = {name: rule for rule in pack.rules for name in listed(rule.homeless)}
        # A rule with only a check is about the plugin's entry as a whole. The check finds the places.
        self.entry_rules = [r for r in pack.rules if r.check and not (r.targets or r.file or r.catalogue)]
        self._modules = set(pack.spec.modules)
        for name, root in pack.spec.roots.items():
            proven = map(pack.route, listed(pack.with_prefixed(root.origin)))
            for origin in [*proven, *map(likely_route, listed(root.likely))]:
                self.roots[origin].append(root_route(name))
                self.origins[root_route(name)].append(origin)
            if root.likely_keys:
                self.shapes.append((frozenset(root.likely_keys), root_route(name)))
                self.origins[root_route(name)].append(likely_route(".".join(root.likely_keys)))
        for rule in pack.rules:
            self._add(rule)
        origins = (origin.partition("#")[0] for root in pack.spec.roots.values() for origin in listed(root.origin))
        self._prefixes = tuple(sorted(module[:-1] for module in {*self._modules, *origins} if module.endswith("*")))
        # A word that every import of an SDK module contains.
        self.module_words = frozenset(map(_first_word, self._modules))

    @cached_property
    def by_words(self) -> dict[str, dict[str, list[tuple[Rule, Route]]]]:
        """Each rule with one of its routes, by the name that it ends in and then by its rarest other word."""
        named = [
            (route.name if route.origin == "unknown" else last_name(symbol), rule, route)
            for rule in self.pack.rules
            for route, symbol in rule.targets.items()
            if symbol not in listed(rule.module)
        ]
        frequency = Counter(word for _, _, route in named for word in words_of(route))
        found: dict[str, dict[str, list[tuple[Rule, Route]]]] = {}
        for name, rule, route in named:
            key = min((word for word in words_of(route) if word != name), key=frequency.__getitem__, default=ALWAYS)
            found.setdefault(name, {}).setdefault(key, []).append((rule, route))
        return found

    @cached_property
    def deprecated_modules(self) -> list[Route]:
        return [module_route(module, self.pack.language) for rule in self.pack.rules for module in listed(rule.module)]

    @cached_property
    def unusual_names(self) -> list[str]:
        """Names that a look at a file's words would miss."""
        return [name for name in self.by_words if not is_plain_word(name)]

    @cached_property
    def words(self) -> frozenset[str]:
        """Every word that the way to a rule may need."""
        return frozenset(word for route in (*self._by_route, *self.roots) for word in words_of(route))

    @cached_property
    def builtins(self) -> frozenset[str]:
        """The built-in names that the pack's routes start at."""
        start = Route(BUILTINS[self.pack.language])
        return frozenset(route.first(1).name for route in (*self._by_route, *self.roots) if route.extends(start))

    @cached_property
    def keyed_callees(self) -> frozenset[Route]:
        """Calls whose result depends on the text of their first argument."""
        return frozenset(
            route.first(-2) for route in self.roots if route.steps[-1:] == (RESULT,) and route.holder.ends_in("key")
        )

    def rules_for(self, route: Route) -> Sequence[Rule]:
        return self._by_route.get(route, ())

    def owns(self, route: Route) -> bool:
        """Whether the route starts inside the SDK."""
        return route.origin == "root" or self.has_module(route.start)

    def has_module(self, module: str) -> bool:
        return _first_word(module) in self.module_words

    def module_routes(self, module: str) -> tuple[Route, ...]:
        """The module's own route, then that of each `prefix*` pattern which covers it."""
        patterns = (f"{prefix}*" for prefix in self._prefixes if module.startswith(prefix))
        return tuple(module_route(name, self.pack.language) for name in (module, *patterns))

    def with_roots(self, routes: Iterable[Route]) -> tuple[Route, ...]:
        """The routes, each once, and then the roots that they lead to."""
        found = list(dict.fromkeys(routes))
        for route in found:
            found += [root for root in self.roots.get(route, ()) if root not in found]
        return tuple(found)

    def _add(self, rule: Rule) -> None:
        for route in rule.targets:
            self._by_route[route].append(rule)
        symbols = listed(rule.symbol) + listed(rule.defines)
        for name in {last_name(symbol) for symbol in symbols + listed(rule.likely)}:
            self.by_name[name].append(rule)
            if rule.defines:
                self.defined_names.add(name)
        self._modules.update(symbol.partition("#")[0] for symbol in symbols if "#" in symbol)
        self._modules.update(listed(rule.module))


@lru_cache(maxsize=64)
def index_of(pack: Pack) -> PackIndex:
    return PackIndex(pack)


class RuleSet:
    """A pack's rules may be read on first use, so only `by_code` and `names` touch them all."""

    def __init__(self, packs: Iterable[Pack]) -> None:
        self.packs = list(packs)
        self.by_pack_name = {pack.name: pack for pack in self.packs}

    def cases(self, code: str) -> list[Rule]:
        """Empty if no pack has a rule with this code."""
        name, _, rule_id = code.partition("/")
        pack = self.by_pack_name.get(name)
        return [rule for rule in pack.rules if rule.id == rule_id] if pack else []

    def has(self, name: str) -> bool:
        """Whether this is a pack's name or a rule's code."""
        return name in self.by_pack_name or bool(self.cases(name))

    def may_be_notice(self, name: str) -> bool:
        """Whether this may be the code of a library's notice. No list of those exists, so its form must tell."""
        package, _, rest = name.partition("/")
        if not rest:
            return False
        pack = self.by_pack_name.get(package)
        if not re.fullmatch(r"[a-z0-9-]+", rest) or (pack and pack.spec.migration and "-" not in rest):
            return True
        return package not in self.by_pack_name and not self.suggestion(name)

    @cached_property
    def by_code(self) -> dict[str, list[Rule]]:
        """Each rule's cases, in the order of the packs."""
        cases: dict[str, list[Rule]] = {}
        for pack in self.packs:
            for rule in pack.rules:
                cases.setdefault(rule.code, []).append(rule)
        return cases

    @cached_property
    def by_file(self) -> dict[str, list[Rule]]:
        """The rules about manifests. A built-in pack for a library has none."""
        rules: dict[str, list[Rule]] = {}
        for pack in self.packs:
            for rule in () if pack.built_in and pack.spec.package else pack.rules:
                if rule.file:
                    rules.setdefault(rule.file, []).append(rule)
        return rules

    @cached_property
    def names(self) -> frozenset[str]:
        """Everything that can be selected or ignored: pack names and rule codes."""
        return frozenset([*self.by_pack_name, *self.by_code])

    def suggestion(self, name: str) -> str:
        """For a misspelt name, or an id written without its pack."""
        same_id = [code for code in self.by_code if code.partition("/")[2] == name]
        return suggestion(same_id[0] if same_id else name, self.names)
