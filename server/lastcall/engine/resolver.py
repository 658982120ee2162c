"""Traces a value back to where it came from, and forward to where it is handed over. One for all languages."""

from collections.abc import Callable, Hashable, Iterable
from functools import cache, partial

from msgspec.structs import replace
from tree_sitter import Node

from lastcall.engine import users
from lastcall.engine.project import Project, Unread
from lastcall.engine.traces import Traces
from lastcall.engine.values import NOTHING, OTHER, UNKNOWN, Definition, Value, both, either, joined, prefer
from lastcall.languages import terms
from lastcall.languages.names import Binding
from lastcall.languages.source import Source
from lastcall.languages.terms import Flow, Plain, Term
from lastcall.model import LimitError
from lastcall.packs import routes
from lastcall.packs.ruleset import BUILTINS, PackIndex

# How many alternatives of one value are followed.
MAX_BRANCHES = 12
# How many names of an unknown value's path are kept for matching.
MAX_TRAIL = 6

_PLAIN = {Plain.UNKNOWN: UNKNOWN, Plain.OTHER: OTHER, Plain.NOTHING: NOTHING}


class Resolver:
    """Its answers hold for one pack and one text of `document`. What other files gave is kept in `lasting`."""

    def __init__(
        self,
        index: PackIndex,
        project: Project,
        document: Source | None = None,
        lasting: dict[Hashable, Value] | None = None,
    ) -> None:
        self._index = index
        self._project = project
        self._document = document
        self._traces = Traces(lasting)
        # What the syntax says is the same on every trace, also on those that cannot be kept.
        self._declaration = cache(_declaration)
        self._listed_bases = cache(_listed_bases)
        self._keys = cache(_keys)
        self._calls = cache(_calls)

    def value(self, source: Source, term: Term) -> Value:
        match term:
            case Node():
                return self._once(source, term, lambda: self.value(source, source.term(term)))
            case terms.Member(of, name):
                return self.member(self.value(source, of), name)
            case terms.Lookup(node, name):
                return self._variable(source, node, name)
            case terms.Result(of, step):
                callee = self.value(source, of)
                return self._keyed_result(source, of, callee) or self._result(source, callee, step)
            case terms.Import(module):
                return self._once(source, module, lambda: self._module(source, module))
            case terms.Instance(of):
                value = self.value(source, of)
                return replace(value, instance=True) if value.proven or value.likely else value
            case terms.Either(options):
                return either([self.value(source, option) for option in options])
            case terms.Prefer(options):
                return self._prefer(source, options)
            case terms.Parameter(function, position, name):
                key = (function, position, name)
                return self._once(source, key, lambda: self._parameter(source, function, position, name))
            case terms.Named(name):
                return self.step(UNKNOWN, f".{name}")
            case terms.Local(node, "shape"):
                return replace(UNKNOWN, shapes=(Definition(source, node, "shape"),))
            case terms.Local(node, kind):
                return Value(definitions=(Definition(source, node, kind),))
            case Plain():
                return _PLAIN[term]

    def destination(self, source: Source, node: Node) -> Value:
        """The places in the SDK that this object or function is handed to."""
        return self._once(
            source, (node, "to"), lambda: both([self._follow(source, flow) for flow in source.flows(node)])
        )

    def holder(self, source: Source, container: Node) -> Value:
        """What an object literal or class is to the SDK, if need be judged by its keys."""
        value = self.destination(source, container)
        if value.is_root or not self._index.shapes:
            return value
        keys = self._keys(source, container)
        guessed = tuple(root for needed, root in self._index.shapes if needed <= keys)
        return replace(value, likely=value.likely + guessed)

    def literal(self, source: Source, node: Node) -> Definition | None:
        """The one string literal that this expression stands for."""
        value = self.value(source, node)
        is_literal = [found.kind for found in value.definitions] == ["literal"] and not value.likely
        return value.definitions[0] if is_literal else None

    def step(self, value: Value, step: str) -> Value:
        """Extend every route by one step, and add the roots that the longer routes lead to."""
        longer = [route + step for route in value.proven]
        if self._index.pack.language == "python":
            # A submodule is reached as a member, and must still meet the patterns that cover it.
            longer += [pattern for route in longer[:1] for pattern in self._index.module_routes(route)[1:]]
        elif step.startswith("."):
            # The default export of a CommonJS module is the module.
            longer += [route.removesuffix(".default") + step for route in value.proven if route.endswith("#.default")]
        proven = self._rooted(longer)
        likely = [route + step for route in value.likely]
        if routes.UNKNOWN in value.likely:
            # Every tail of an unknown path is kept, so that a pattern may start anywhere in it.
            is_known = _names_root(proven)
            trails = [] if is_known else [routes.UNKNOWN, *(r for r in likely if r.count(".") <= MAX_TRAIL)]
            likely = [*trails, *(route for route in likely if not route.startswith(routes.UNKNOWN))]
        return Value(proven, self._rooted(likely))

    def member(self, value: Value, name: str) -> Value:
        if value is NOTHING:
            return NOTHING
        options = [self._own_member(found, name) for found in value.definitions[:MAX_BRANCHES]]
        if value.proven or value.likely or not options:
            options.append(self.step(value, f".{name}"))
        declared = [self.declared(shape, name) for shape in value.shapes[:MAX_BRANCHES]]
        result = either(options)
        return prefer([result, *(_as_type(found) for found in declared if found)]) if declared else result

    def declared(self, definition: Definition, name: str) -> Value | None:
        """A member that the project declares: in this definition, or in one that it builds on."""
        for found in self._lineage(definition):
            if (term := self._declaration(found, name)) is not None:
                return self._once(found.source, (found, name), partial(self.value, found.source, term))
        return None

    def inherited(self, definition: Definition) -> list[Value]:
        """The bases of a definition, at any remove, that are not the project's own."""
        bases = (base for found in self._lineage(definition) for base in self._bases(found))
        return [replace(base, definitions=(), shapes=()) for base in bases if base.proven or base.likely]

    def _once(self, source: Source, key: Hashable, compute: Callable[[], Value]) -> Value:
        return self._traces.once((source, key), compute, reads_document=source is self._document)

    def _note_read(self, sources: list[Source]) -> None:
        """For the ways by which a trace in another file leads back to the document."""
        if self._document in sources:
            self._traces.note_document_read()

    def _rooted(self, found: Iterable[str]) -> tuple[str, ...]:
        result = list(dict.fromkeys(found))
        for route in result:
            result += [root for root in self._index.roots.get(route, ()) if root not in result]
        return tuple(result)

    def _prefer(self, source: Source, options: Iterable[Term]) -> Value:
        values = []
        for option in options:
            values.append(self.value(source, option))
            if values[-1].is_root:
                break
        return prefer(values)

    def _variable(self, source: Source, node: Node, name: str) -> Value:
        variable = source.variable(node, name)
        if variable is None:
            if name in self._index.builtins:
                return self.step(Value(self._index.module_routes(BUILTINS[source.language])), f".{name}")
            starred = [self.member(self._module(source, module), name) for module in source.star_imports()]
            named = self.value(source, terms.Named(name))
            known = [value for value in starred if value.definitions or any(map(self._index.owns, value.proven))]
            return known[-1] if known and known[-1].definitions else both([*known, named])
        bindings = source.reaching(variable, node)[:MAX_BRANCHES]
        annotated = next((binding for binding in variable.bindings if binding.annotation), None)
        if annotated and source.language == "python" and bindings != [annotated]:
            value = either([self._reassigned(source, binding, annotated) for binding in bindings])
        else:
            declared = [annotated.annotation] if annotated and annotated.annotation else []
            value = self._prefer(source, [*declared, terms.Either([binding.term for binding in bindings])])
        is_unset = all(binding.term is Plain.NOTHING for binding in variable.bindings)
        return prefer([value, self.value(source, terms.Named(name))]) if is_unset else value

    def _reassigned(self, source: Source, binding: Binding, annotated: Binding) -> Value:
        """Python holds no assignment to an earlier annotation, least of all to that of a parameter."""
        own = self.value(source, binding.term)
        if binding is not annotated and (own.certainty > 1 or own is NOTHING):
            return own
        declared = self.value(source, annotated.annotation or Plain.UNKNOWN)
        is_doubtful = binding is not annotated and isinstance(annotated.term, terms.Parameter)
        return either([declared, own]) if is_doubtful else prefer([declared, own])

    def _module(self, source: Source, module: str) -> Value:
        is_sdk = not module.startswith(".") and self._index.owns(module)
        pack = self._index.pack
        # A project's own module hides the standard library's. A copy of an SDK in the project is still the SDK.
        may_be_own = not is_sdk or pack.spec.package == pack.language
        found = self._project.packaged(pack, module) or (
            self._project.module(source, module) if may_be_own else Unread.PACKAGE
        )
        if isinstance(found, Source):
            self._note_read([found])
            try:
                return Value(definitions=(Definition(found, found.root, "module"),))
            except LimitError:
                return UNKNOWN
        if found is Unread.OWN:
            return UNKNOWN
        # The SDK has more types than a pack models, so what comes from it stays open to a guess by name.
        return Value(self._rooted(self._index.module_routes(module)), UNKNOWN.likely if is_sdk else ())

    def _submodule(self, package: Source, name: str) -> Value | None:
        is_package = package.language == "python" and package.path.stem == "__init__"
        found = self._module(package, f".{name}") if is_package else UNKNOWN
        return found if found.definitions else None

    def _keyed_result(self, source: Source, of: Term, callee: Value) -> Value | None:
        is_keyed = not self._index.keyed_callees.isdisjoint(callee.proven + callee.likely)
        call = source.call(of) if is_keyed and isinstance(of, Node) else None
        text = source.literal_text(call.arguments[0].value) if call and call.arguments else None
        return both([self.step(callee, "()"), self.step(self.step(callee, f"[{text}]"), "()")]) if text else None

    def _result(self, source: Source, callee: Value, step: str) -> Value:
        if callee is NOTHING:
            return NOTHING
        options = [self._returned(found, step) for found in callee.definitions[:MAX_BRANCHES]]
        if callee.proven or callee.likely or not options:
            result = self.step(callee, step)
            if source.calls_construct and step == "()":
                made = Value(_classes(callee.proven), _classes(callee.likely), instance=True)
                result = both([result, made]) if made.proven or made.likely else result
            options.append(result)
        declared = [self._returned(shape, step) for shape in callee.shapes[:MAX_BRANCHES]]
        return prefer([either(options), *declared])

    def _returned(self, found: Definition, step: str) -> Value:
        if found.kind == "class":
            return Value(definitions=(found,))
        if step != "()" or found.kind not in ("function", "shape"):
            return OTHER
        return self._once(
            found.source, (found, step), lambda: self.value(found.source, found.source.returns(found.node))
        )

    def _own_member(self, definition: Definition, name: str) -> Value:
        if definition.kind == "literal":
            return OTHER
        named = self.step(UNKNOWN, f".{name}")
        if (declared := self.declared(definition, name)) is not None:
            if declared is NOTHING:
                return self._from_subclasses(definition, name) or named
            return replace(both([declared, named]) if declared.certainty == 1 else declared, relayed=True)
        bases = self.inherited(definition)
        inherited = [self.step(base, f".{name}") for base in bases]
        if definition.kind == "module":
            if submodule := self._submodule(definition.source, name):
                return submodule
            # Only one `export *` can hold the name, so a rule that matches any of them has found it.
            return replace(both(inherited), relayed=True) if inherited else named
        found = prefer(inherited) if inherited else named
        if definition.kind != "class":
            return replace(found, relayed=True) if definition.kind == "object" else found
        place = next((place for place, base in enumerate(bases) if base.is_root), None)
        if place is None:
            return self._from_subclasses(definition, name) or found
        # A base that cannot be read may override the member. A decorator is not in line behind it.
        is_hidden = bases[place].proven[0][-1] != ")" and any(base.certainty == 1 for base in bases[:place])
        return either([found, named]) if is_hidden else found

    def _from_subclasses(self, definition: Definition, name: str) -> Value | None:
        """A mixin gets the members that it lacks from the classes that it is mixed into."""

        def members() -> Value:
            subclasses = users.subclasses(self.value, self._neighbours(definition.source), definition)
            values = [Value(definitions=(subclass,)) for subclass in subclasses] or self._inferred(definition, "")
            return either([self.member(value, name) for value in values[:MAX_BRANCHES]])

        if definition.kind != "class":
            return None
        found = self._once(definition.source, (definition, name, "subclasses"), members)
        return None if found is NOTHING else found

    def _neighbours(self, source: Source) -> list[Source]:
        entries = self._project.entries(self._index.pack)
        self._note_read(entries)
        return [source, *(entry for entry in entries if entry is not source)]

    def _inferred(self, definition: Definition, parameter: str) -> list[Value]:
        found = self._project.inferred(self._index.pack, definition.source, definition.node, parameter)
        self._note_read([source for source, _ in found])
        return [self.value(source, term) for source, term in found]

    def _bases(self, definition: Definition) -> list[Value]:
        source = definition.source
        if definition.kind == "module":
            return [self._module(source, module) for module in source.star_exports()]
        if definition.kind in ("function", "literal"):
            return []
        return [self.value(source, base) for base in self._listed_bases(definition)]

    def _lineage(self, definition: Definition) -> Iterable[Definition]:
        seen, stack = set(), [definition]
        while stack:
            found = stack.pop()
            if found not in seen and found.kind not in ("function", "literal"):
                seen.add(found)
                yield found
                stack += reversed(joined(base.definitions + base.shapes for base in self._bases(found)))

    def _parameter(self, source: Source, function: Node, position: int | None, name: str) -> Value:
        slots = self.destination(source, function)
        given = both([self.step(slots, f"({which})") for which in (position, name) if which not in (None, "")])
        given = Value(tuple(filter(self._index.owns, given.proven)), tuple(filter(self._index.owns, given.likely)))
        if _names_root(given.proven):
            return given
        definition = Definition(source, function, "function")
        calls = [(source, call) for call in self._calls(definition)[:MAX_BRANCHES]]
        calls += users.calls(self.value, self._neighbours(source)[1:], definition)
        passed = []
        for caller, call in calls[:MAX_BRANCHES]:
            argument = (None if position is None else call.argument(position)) or call.argument(name)
            passed.append(self.value(caller, argument.value) if argument else NOTHING)
        traced = either(passed if calls else self._inferred(definition, name))
        if traced.certainty > 1:
            return traced
        return both([given, traced, self.value(source, terms.Named(name)) if name else UNKNOWN])

    def _follow(self, source: Source, flow: Flow) -> Value:
        match flow:
            case Node():
                return self.destination(source, flow)
            case terms.Passed(call, argument):
                return self._slot(source, call, argument)
            case terms.Held(container, key):
                return self.member(replace(self.holder(source, container), definitions=()), key)
            case terms.Returned(function):
                return self.step(self.destination(source, function), "()")
            case terms.Typed(declared):
                return self.value(source, declared)
            case terms.Stored(name):
                return both([self.destination(source, use) for use in source.uses_of(name)[:MAX_BRANCHES]])
            case terms.Inherits(node):
                return both(self.inherited(Definition(source, node, "class")))
            case terms.Exported(name):
                return self.step(self._exports(source), f".{name}") if name else self._exports(source)

    def _slot(self, source: Source, call: terms.Call, argument: terms.Argument) -> Value:
        callee = self.value(source, call.callee)
        first = source.literal_text(call.arguments[0].value)
        callees = [callee, self.step(callee, f"[{first}]")] if first else [callee]
        which = argument.keyword or argument.position
        return both([self.step(each, f"({which})") for each in callees])

    def _exports(self, source: Source) -> Value:
        pack = self._index.pack
        if self._project.standing(pack) == "unrelated":
            return OTHER
        entry = self._project.is_entry(pack, source)
        proven = (routes.EXPORT, routes.ENTRY) if entry == "proven" else (routes.EXPORT,)
        return Value(self._rooted(proven), (routes.ENTRY,) if entry == "likely" else ())


def _declaration(owner: Definition, name: str) -> Term | None:
    return owner.source.export(name) if owner.kind == "module" else owner.source.member(owner.node, name)


def _listed_bases(definition: Definition) -> list[Term]:
    return definition.source.bases(definition.node)


def _keys(source: Source, container: Node) -> set[str | None]:
    return {entry.keyword for entry in source.entries(container) or ()}


def _calls(function: Definition) -> list[terms.Call]:
    return function.source.callers(function.node)


def _names_root(found: Iterable[str]) -> bool:
    """A route that only starts at a root may lead to something that the pack does not model."""
    return any(route.startswith(routes.ROOT) and route[1:].isidentifier() for route in found)


def _classes(found: Iterable[str]) -> tuple[str, ...]:
    """Without the SDK at hand, a capital letter is what tells a class from a function."""
    return tuple(route for route in found if routes.last_name(route)[:1].isupper() and not route.endswith(")"))


def _as_type(value: Value) -> Value:
    """A method in a type only describes a method."""
    if not value.definitions:
        return value
    return replace(UNKNOWN, shapes=value.shapes + value.definitions)
