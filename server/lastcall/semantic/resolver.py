"""Traces values to the routes of one pack, across the project's files."""

from collections.abc import Iterable
from functools import cache, lru_cache

from msgspec.structs import replace
from tree_sitter import Node

from lastcall.model import LimitError
from lastcall.packs.ruleset import BUILTINS, PackIndex
from lastcall.project.facts import Project, Unread
from lastcall.routes import ELEMENT, ENTRY, EXPORT, LOOPED, RESULT, UNTRACED, Route, Step, member
from lastcall.semantic import users
from lastcall.semantic.tracer import MAX_BRANCHES, Tracer
from lastcall.semantic.values import NOTHING, OTHER, UNKNOWN, Definition, Value, both, either, names_root, prefer
from lastcall.syntax import terms
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Term

# How many names of an unknown value's path are kept for matching.
MAX_TRAIL = 6


class Resolver(Tracer):
    """No SDK need be installed: a route is made from the names that the code writes."""

    def __init__(self, index: PackIndex, project: Project) -> None:
        super().__init__()
        self._index = index
        self._project = project
        self._keys = cache(_keys)

    def holder(self, source: Source, container: Node) -> Value:
        """What an object literal or class is to the SDK, if need be judged by its keys."""
        value = self.destination(source, container)
        if value.is_root or not self._index.shapes:
            return value
        keys = self._keys(source, container)
        guessed = tuple(root for needed, root in self._index.shapes if needed <= keys)
        return replace(value, likely=value.likely + guessed)

    def step(self, value: Value, step: Step) -> Value:
        return _stepped(self._index, value.proven, value.likely, ELEMENT if step == LOOPED else step)

    def _module(self, source: Source, module: str) -> Value:
        is_sdk = not module.startswith(".") and self._index.has_module(module)
        pack = self._index.pack
        # A project's own module hides the standard library's. A copy of an SDK in the project is still the SDK.
        may_be_own = not is_sdk or pack.is_runtime
        found = self._project.packaged(pack, module) or (
            self._project.module(source, module) if may_be_own else Unread.PACKAGE
        )
        if isinstance(found, Source):
            try:
                return Value(definitions=(Definition(found, found.root, "module"),))
            except LimitError:
                return UNKNOWN
        if found is Unread.OWN:
            return UNKNOWN
        # The SDK has more types than a pack models, so what comes from it stays open to a guess by name.
        return Value(self._index.with_roots(self._index.module_routes(module)), UNKNOWN.likely if is_sdk else ())

    def _submodule(self, package: Source, name: str) -> Value | None:
        is_package = package.language == "python" and package.path.stem == "__init__"
        found = self._module(package, f".{name}") if is_package else UNKNOWN
        return found if found.definitions else None

    def _instance(self, value: Value) -> Value:
        if len(value.shapes) == 1 and not value.proven:
            shape = value.shapes[0]
            value = both([value, self._once(shape.source, (shape, "root"), lambda: self._described_root(shape))])
        names_class = value.proven or any(route != UNTRACED for route in value.likely)
        return replace(value, instance=True) if names_class else value

    def _described_root(self, shape: Definition) -> Value:
        """A plugin may declare its own type for what the host hands it. Whatever has that type is likely the same."""
        parameters = users.annotated_parameters(self.value, self._neighbours(shape.source), shape)
        given = [
            self._given(Definition(source, parameter.function, "function"), parameter.position, parameter.name)
            for source, parameter in parameters
        ]
        return Value(likely=tuple(route for route in both(given).proven if names_root([route])))

    def _unbound(self, source: Source, name: str) -> Value:
        if name in self._index.builtins:
            return self.step(Value(self._index.module_routes(BUILTINS[source.language])), member(name))
        starred = [self.member(self._module(source, module), name) for module in source.star_imports()]
        named = self.value(source, terms.UnknownNamed(name))
        known = [value for value in starred if value.definitions or any(map(self._index.owns, value.proven))]
        return known[-1] if known and known[-1].definitions else both([*known, named])

    def _outside_result(self, source: Source, callee: Value, step: Step, call: Term) -> Value:
        result = self.step(callee, step)
        if key := self._key_of(source, call, callee):
            return both([result, self.step(self.step(callee, Step("key", key)), RESULT)])
        if source.calls_construct and step == RESULT:
            proven, likely = (self._index.with_roots(_classes(found)) for found in (callee.proven, callee.likely))
            made = Value(proven, likely, instance=True)
            if made.proven or made.likely:
                return both([result, made])
        return result

    def _key_of(self, source: Source, of: Term, callee: Value) -> str | None:
        """The text of the first argument, for a call whose result depends on it."""
        is_keyed = not self._index.keyed_callees.isdisjoint(callee.proven + callee.likely)
        call = source.call(of) if is_keyed and isinstance(of, Node) else None
        return source.literal_text(call.arguments[0].value) if call and call.arguments else None

    def _callee_views(self, source: Source, call: terms.Call) -> list[Value]:
        callee = self.value(source, call.callee)
        first = source.literal_text(call.arguments[0].value)
        return [callee, self.step(callee, Step("key", first))] if first else [callee]

    def _given(self, function: Definition, position: int | None, name: str) -> Value:
        given = super()._given(function, position, name)
        return Value(tuple(filter(self._index.owns, given.proven)), tuple(filter(self._index.owns, given.likely)))

    def _inherited_member(self, definition: Definition, name: str) -> Value:
        named = self.step(UNKNOWN, member(name))
        bases = self.inherited(definition)
        inherited = [self.step(base, member(name)) for base in bases]
        if definition.kind == "module":
            if submodule := self._submodule(definition.source, name):
                return submodule
            # Only one `export *` can hold the name, so a rule that matches any of them has found it.
            return replace(both(inherited), via_own_name=True) if inherited else named
        found = prefer(inherited) if inherited else named
        if definition.kind == "object":
            if definition.node == definition.source.root and name in self._index.builtins:
                # As in `globalThis.Buffer`.
                return self._unbound(definition.source, name)
            return self._filled_elsewhere(definition, name) or replace(found, via_own_name=True)
        if definition.kind != "class":
            return found
        first_root = next((place for place, base in enumerate(bases) if base.is_root), None)
        if first_root is None:
            return self._filled_elsewhere(definition, name) or found
        # An earlier base that cannot be read may override the member. A class decorator comes after no base.
        is_decorator = bases[first_root].proven[0].ends_in("result", "parameter")
        may_be_overridden = not is_decorator and any(base.is_guess for base in bases[:first_root])
        return either([found, named]) if may_be_overridden else found

    def _filled_elsewhere(self, definition: Definition, name: str) -> Value | None:
        source = definition.source
        if definition.kind == "class":
            found = self._once(source, (definition, name, "subclasses"), lambda: self._mixed_in(definition, name))
        elif definition.kind == "object" and definition.node == source.root:
            found = self._once(source, (name, "global"), lambda: self._global(source, name))
        else:
            return None
        return None if found is NOTHING else found

    def _mixed_in(self, mixin: Definition, name: str) -> Value:
        """A mixin gets the members that it lacks from the classes that it is mixed into."""
        subclasses = users.subclasses(self.value, self._neighbours(mixin.source), mixin)
        values = [Value(definitions=(subclass,)) for subclass in subclasses] or self._inferred(mixin, "")
        return either([self.member(value, name) for value in values[:MAX_BRANCHES]])

    def _global(self, source: Source, name: str) -> Value:
        """What the plugin's entries put on the global object."""
        entries = [entry for entry in self._neighbours(source)[1:] if entry.has_text("global")]
        declared = (self.declared(Definition(entry, entry.root, "object"), name) for entry in entries)
        found = either(filter(None, declared))
        return found if found is NOTHING else replace(found, via_own_name=True)

    def _passed_elsewhere(self, function: Definition) -> list[tuple[Source, terms.Call]]:
        return list(users.calls(self.value, self._neighbours(function.source)[1:], function))

    def _neighbours(self, source: Source) -> list[Source]:
        entries = self._project.entries(self._index.pack)
        return [source, *(entry for entry in entries if entry is not source)]

    def _inferred(self, definition: Definition, parameter: str) -> list[Value]:
        found = self._project.inferred(self._index.pack, definition.source, definition.node, parameter)
        return [self.value(source, term) for source, term in found]

    def _exports(self, source: Source) -> Value:
        pack = self._index.pack
        if self._project.kind(pack) == "unrelated":
            return OTHER
        entry = self._project.is_entry(pack, source)
        proven = (EXPORT, ENTRY) if entry == "proven" else (EXPORT,)
        return Value(self._index.with_roots(proven), (ENTRY,) if entry == "likely" else ())


@lru_cache(maxsize=4096)
def _stepped(index: PackIndex, proven: tuple[Route, ...], likely: tuple[Route, ...], step: Step) -> Value:
    """Every route with one more step, and the roots that the longer routes lead to."""
    longer = [route.then(step) for route in proven]
    if index.pack.language == "python":
        # A submodule is reached as a member, and must still meet the patterns that cover it.
        if longer and longer[0].origin == "module" and all(each.name for each in longer[0].steps):
            longer += index.module_routes(longer[0].dotted)
    elif step.kind in ("member", "element"):
        # The default export of a CommonJS module is the module.
        modules = (route.holder for route in proven if route == Route(route.start).member("default"))
        longer += [module.then(step) for module in modules]
    proven, guessed = index.with_roots(longer), [route.then(step) for route in likely]
    if UNTRACED in likely:
        # Every tail of an unknown path is kept, so that a pattern may start anywhere in it.
        short = (
            route for route in guessed if sum(each.kind in ("member", "element") for each in route.steps) <= MAX_TRAIL
        )
        trails = [] if names_root(proven) else [UNTRACED, *short]
        guessed = [*trails, *(route for route in guessed if route.origin != "unknown")]
    return Value(proven, index.with_roots(guessed))


def _keys(source: Source, container: Node) -> set[str | None]:
    return {entry.keyword for entry in source.entries(container) or ()}


def _classes(found: Iterable[Route]) -> tuple[Route, ...]:
    """Without the SDK at hand, a capital letter is what tells a class from a function."""
    return tuple(route for route in found if route.name[:1].isupper())
