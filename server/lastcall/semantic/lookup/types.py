"""Evaluates types: the members of a value, what calling it gives, and what it takes.

This is no type checker. Overloads, unions and both branches of a conditional type all give alternatives, and a type
parameter that nothing sets stands for its bound.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from lastcall.semantic.lookup.inference import Inference, scope_of_call
from lastcall.semantic.lookup.modules import Modules
from lastcall.semantic.lookup.names import Names, builtins, namespace, outwards
from lastcall.semantic.lookup.signatures import (
    call_scope,
    parameter_of,
    return_type,
    with_type_arguments,
)
from lastcall.semantic.lookup.values import (
    UNKNOWN,
    Declared,
    Narrowed,
    Object,
    Opaque,
    Routine,
    Scope,
    Symbol,
    Typed,
    Value,
    Values,
    joined,
)
from lastcall.syntax.summary import (
    CALL,
    CONSTRUCT,
    INDEX,
    Conditional,
    Constant,
    Declaration,
    Function,
    Indexed,
    Intersection,
    KeyOf,
    Mapped,
    Named,
    Returned,
    Shape,
    Tuple,
    Type,
    Union,
    ValueOf,
)

MAX_STEPS = 20_000
MAX_DEPTH = 60
MAX_ANCESTORS = 100
# How often one type may be evaluated inside itself. Helpers such as `Omit` nest without being recursive.
_MAX_REENTRIES = 3
_KEPT_OBJECTS = 1000
_PYTHON_BUILTINS = ("builtins", "typing", "typing_extensions", "collections", "collections.abc", "contextlib")
_ITERATORS = ("[Symbol.iterator]", "[Symbol.asyncIterator]", "__iter__", "__aiter__")
_ITEM_GETTERS = ("__getitem__", "__next__", "__anext__")


class Types:
    def __init__(self, modules: Modules) -> None:
        self.names = Names(modules, lambda symbol, name: next(iter(self.members(self.held(symbol), name)), None))
        self._steps_left = MAX_STEPS
        self._depth = 0
        self._active: Counter[int] = Counter()
        self._cuts = 0
        # By the id of an object. A scope remembers what was evaluated in it, so using it again saves the work.
        self._base_scopes: dict[int, tuple[Object, list[Scope]]] = {}

    def renew_budget(self) -> None:
        self._steps_left = MAX_STEPS

    @property
    def is_spent(self) -> bool:
        """Whether answers since the budget was renewed may lack alternatives."""
        return self._steps_left <= 0

    def evaluate(self, type_: Type, scope: Scope) -> Values:
        if type_ is None:
            return UNKNOWN
        if id(type_) in scope.evaluated:
            return scope.evaluated[id(type_)][1]
        if self.is_spent or self._depth > MAX_DEPTH or self._active[id(type_)] > _MAX_REENTRIES:
            self._cuts += 1
            return UNKNOWN
        cuts_before = self._cuts
        self._steps_left -= 1
        self._depth += 1
        self._active[id(type_)] += 1
        try:
            values = self._evaluate(type_, scope)
        finally:
            self._depth -= 1
            self._active[id(type_)] -= 1
            if self._depth == 0:
                self._active.clear()
        # What was cut short may come out whole when it is asked for from elsewhere.
        if self._cuts == cuts_before and not self.names.is_busy:
            scope.evaluated[id(type_)] = (type_, values)
        return values

    def _evaluate(self, type_: Type, scope: Scope) -> Values:
        match type_:
            case Named():
                return self._named(type_, scope)
            case ValueOf():
                return joined(map(self.held, self.symbols(type_, scope))) or UNKNOWN
            case Returned(callee, arguments, type_arguments):
                callees = self.specialised(self.evaluate(callee, scope), scope.typed(type_arguments))
                return self.returned(callees, scope.typed(arguments)) or UNKNOWN
            case Constant():
                return (type_,)
            case Union(options) | Intersection(options):
                return joined((t,) if isinstance(t, Constant) else self.evaluate(t, scope) for t in options)
            case Function():
                return (Routine((Declared(Declaration("function", 0, type_), scope),)),)
            case Shape(members):
                return (Object("", (Declared(Declaration("interface", 0, members=members), scope),)),)
            case Tuple(items):
                return self._builtin("Array", (Typed(Union(items), scope), Typed(type_, scope)), is_python=False)
            case Indexed(owner, key):
                return self._indexed(self.evaluate(owner, scope), self.evaluate(key, scope)) or UNKNOWN
            case Mapped():
                return self._mapped(type_, scope)
            case Conditional(checked, bound, then, otherwise):
                inference = Inference(self, scope)
                inference.match(bound, Typed(checked, scope))
                return joined((self.evaluate(then, scope.inner(inference.found)), self.evaluate(otherwise, scope)))
        return UNKNOWN

    def symbols(self, reference: Named | ValueOf, scope: Scope) -> tuple[Symbol, ...]:
        """What a dotted name leads to."""
        path = reference.name.split(".") if reference.name else []
        if reference.module is not None:
            module = self.names.imported(scope, reference.module)
            first = Symbol(reference.module, module=module) if module else None
        elif not path or _is_python_builtin(path[0], scope):
            return ()
        else:
            head = path.pop(0)
            first = self.names.visible(scope, head, is_type=isinstance(reference, Named))
            if first is None and path and not scope.module.is_python:
                first = self.names.global_namespace(scope, head)
        found: tuple[Symbol, ...] = (first,) if first else ()
        for name in path:
            found = self.members(joined(map(self.held, found)), name)
        return found

    def _named(self, named: Named, scope: Scope) -> Values:
        name = named.name
        if given := next((s.type_arguments[name] for s in outwards(scope) if name in s.type_arguments), None):
            return self.evaluate(*given)
        if name == "this" or (scope.module.is_python and name.rpartition(".")[2] == "Self"):
            return (scope.this._replace(is_class=False),) if scope.this else UNKNOWN
        arguments = scope.typed(named.arguments)
        if symbols := self.symbols(named, scope):
            return joined(self.instances(symbol, arguments) for symbol in symbols) or UNKNOWN
        if scope.module.is_python:
            return self._builtin(name.rpartition(".")[2], arguments, is_python=True)
        return UNKNOWN if named.module else self._builtin(name, arguments, is_python=False)

    def _builtin(self, name: str, arguments: tuple[Typed, ...], *, is_python: bool) -> Values:
        if is_python and name in ("type", "Type") and arguments:
            return tuple(v._replace(is_class=True) for v in self.evaluate(*arguments[0]) if isinstance(v, Object))
        if is_python and name in ("NoReturn", "Never"):
            return (Opaque("never"),)
        if name in ("Pick", "Omit") and len(arguments) == 2:
            return self._narrowed(*arguments, keeps=name == "Pick")
        symbol = self.names.visible(builtins(of_python=is_python), name)
        return self.instances(symbol, arguments) if symbol else (Opaque(name),)

    def _narrowed(self, whole: Typed, keys: Typed, *, keeps: bool) -> Values:
        values = self.evaluate(*keys)
        names = frozenset(str(value.value) for value in values if isinstance(value, Constant))
        if keeps and not all(isinstance(value, Constant) for value in values):
            return self.evaluate(*whole)
        return tuple(Narrowed(value, names, keeps) for value in self.evaluate(*whole))

    def _mapped(self, mapped: Mapped, scope: Scope) -> Values:
        """A type that maps the keys of another keeps its members' tags."""
        if isinstance(mapped.keys, KeyOf):
            return self.evaluate(mapped.keys.owner, scope)
        if isinstance(mapped.value, Indexed) and mapped.value.key == Named(mapped.variable):
            return self._narrowed(Typed(mapped.value.owner, scope), Typed(mapped.keys, scope), keeps=True)
        keys = self.evaluate(mapped.keys, scope)
        names = [key.value for key in keys if isinstance(key, Constant) and isinstance(key.value, str)]
        member = (Declaration("property", 0, mapped.value),)
        shape = Shape(dict.fromkeys(names if len(names) == len(keys) else [INDEX], member))
        return self._evaluate(shape, scope.inner({mapped.variable: Typed(None, scope)}))

    def _indexed(self, owners: Values, keys: Values) -> Values:
        found: list[Values] = []
        for key in keys:
            if isinstance(key, Constant) and isinstance(key.value, str):
                found += map(self.held, self.members(owners, key.value))
            elif isinstance(key, Constant) or key == Opaque("number"):
                found += (self._item(owner, key) for owner in owners)
        return joined(found)

    def items(self, tuples: Values, index: int) -> Values:
        return self._indexed(tuples, (Constant(index),))

    def _item(self, owner: Value, key: Value) -> Values:
        # A tuple is an array with itself as a second type argument.
        whole = owner.arguments[-1] if isinstance(owner, Object) and owner.arguments else None
        index = key.value if isinstance(key, Constant) else None
        if whole and isinstance(whole.type, Tuple) and isinstance(index, int) and 0 <= index < len(whole.type.items):
            return self.evaluate(whole.type.items[index], whole.scope)
        return self.looped((owner,))

    def held(self, symbol: Symbol) -> Values:
        """The value of a name in an expression."""
        if symbol.module:
            return (symbol.module,)
        found: list[Value] = []
        if functions := _of_kinds(symbol, "function"):
            found.append(Routine(functions))
        if _of_kinds(symbol, "class"):
            found.append(Object(symbol.name, _of_kinds(symbol, "class", "interface"), is_class=True))
        for declared in symbol.declarations:
            declaration, scope = declared
            if declaration.body:
                found.append(namespace(symbol.name, declared))
            elif declaration.kind in ("variable", "property"):
                found += self.evaluate(declaration.type, scope.held_by(symbol.name))
        return tuple(found)

    def instances(self, symbol: Symbol, arguments: tuple[Typed, ...] = ()) -> Values:
        """The values of the type that a name stands for."""
        if declarations := _of_kinds(symbol, "class", "interface"):
            return (Object(symbol.name, declarations, arguments),)
        if aliases := _of_kinds(symbol, "alias"):
            return joined(
                self.evaluate(alias.type, scope.held_by(symbol.name).applied(alias.type_parameters, arguments))
                for alias, scope in aliases
            )
        # Another name for a class, or a constant that a class extends.
        return joined(
            (value._replace(is_class=False, arguments=arguments),)
            if isinstance(value, Object) and value.is_class
            else self.returned((value,))
            for value in self.held(symbol)
        )

    def members(self, values: Values, name: str) -> tuple[Symbol, ...]:
        """The member of each alternative that has one of this name."""
        return tuple(symbol for value in values for symbol in self._members(value, name))

    def _members(self, value: Value, name: str) -> Iterator[Symbol]:
        if isinstance(value, Scope):
            if symbol := self.names.exported(value, name):
                yield symbol
        elif isinstance(value, Narrowed):
            if (name in value.keys) == value.keeps:
                yield from self._members(value.whole, name)
        elif isinstance(value, Object):
            for ancestor in self.ancestry(value, name):
                if declarations := _own_members(ancestor, name, value):
                    yield Symbol(name, declarations, receiver=value)
                    return

    def ancestry(self, value: Object, member: str) -> Iterator[Object]:
        """The object, then those of its bases that can pass `member` on, in the order in which they are searched."""
        yield value
        found: dict[int, Object] = {}
        stack = self._bases(value, member)
        for _ in range(MAX_ANCESTORS):
            if not stack:
                break
            base = stack.pop()
            key = id(base.declarations[0].declaration)
            # A base that two classes share comes after both.
            found.pop(key, None)
            found[key] = base
            stack += self._bases(base, member)
        yield from found.values()

    def bases(self, value: Object) -> Values:
        return joined(values for _, values in self.written_bases(value))

    def written_bases(self, value: Object) -> list[tuple[Type, Values]]:
        """Each direct base as it is written, with what it stands for."""
        if id(value) not in self._base_scopes:
            if len(self._base_scopes) > _KEPT_OBJECTS:
                self._base_scopes.clear()
            scopes = [scope.applied(each.type_parameters, value.arguments) for each, scope in value.declarations]
            self._base_scopes[id(value)] = (value, scopes)
        declared = zip(value.declarations, self._base_scopes[id(value)][1], strict=True)
        return [(base, self.evaluate(base, scope)) for (each, _), scope in declared for base in each.bases]

    def _bases(self, value: Object, member: str) -> list[Object]:
        """Those that can pass `member` on, last first."""
        found = []
        for base in reversed(self.bases(value)):
            while isinstance(base, Narrowed) and (member in base.keys) == base.keeps:
                base = base.whole
            if isinstance(base, Object):
                found.append(base)
        return found

    def overloads(self, values: Values) -> tuple[Declared, ...]:
        """The signatures that calling or constructing may use."""
        found: list[Declared] = []
        for value in values:
            if isinstance(value, Routine):
                found += value.overloads
            elif isinstance(value, Object):
                for name in _call_members(value):
                    found += (d for symbol in self._members(value, name) for d in symbol.declarations)
        return tuple(declared for declared in found if declared.signature)

    def specialised(self, callees: Values, type_arguments: tuple[Typed, ...]) -> Values:
        """What `callee<A, B>` stands for."""
        if not type_arguments:
            return callees
        return tuple(
            callee._replace(arguments=type_arguments)
            if isinstance(callee, Object) and callee.is_class
            else Routine(tuple(with_type_arguments(each, type_arguments) for each in self.overloads((callee,))))
            for callee in callees
        )

    def returned(self, values: Values, arguments: tuple[Typed, ...] = ()) -> Values:
        found: list[Values] = []
        for value in values:
            if isinstance(value, Object) and value.is_class:
                found.append((value._replace(is_class=False),))
            else:
                overloads = self.overloads((value,))
                found += (self.evaluate(return_type(d), scope_of_call(self, d, arguments)) for d in overloads)
        return joined(found)

    def taken(self, overloads: Iterable[Declared], which: int | str) -> Values:
        """The values of a parameter, by position or name."""
        found = []
        for overload in overloads:
            if parameter := parameter_of(overload, which):
                values = self.evaluate(parameter.type, call_scope(overload))
                is_list = parameter.kind == "rest" and not overload.scope.module.is_python
                found.append((self.elements(values) or UNKNOWN) if is_list else values)
        return joined(found)

    def elements(self, values: Values) -> Values:
        if indexes := self.members(values, INDEX):
            return joined(map(self.held, indexes))
        iterators = self.results(values, _ITERATORS)
        items = joined(map(self.held, self.members(iterators, INDEX)))
        return joined((items, self.results(values + iterators, _ITEM_GETTERS)))

    def looped(self, values: Values) -> Values:
        """What a loop or an unpacking gives. Items are taken by index only where there is no iterator."""
        has_iterator = any(self.members(values, name) for name in _ITERATORS)
        return self.elements(self.results(values, _ITERATORS) if has_iterator else values)

    def results(self, values: Values, methods: tuple[str, ...]) -> Values:
        """What these methods of the values return."""
        return joined(self.returned(self.held(symbol)) for name in methods for symbol in self.members(values, name))


def _own_members(holder: Object, name: str, receiver: Object) -> tuple[Declared, ...]:
    found: list[Declared] = []
    for declaration, outer in holder.declarations:
        if members := declaration.members.get(name):
            prefix = f"{outer.prefix}{holder.name}." if holder.name else outer.prefix
            generic = outer.applied(declaration.type_parameters, holder.arguments)
            scope = Scope(outer.module, generic, None, prefix, {}, declaration, receiver if holder.name else outer.this)
            found += (Declared(member, scope) for member in members)
    # A class may have a static and an instance member of one name.
    fitting = [declared for declared in found if declared.declaration.is_static == receiver.is_class]
    return tuple(fitting or found)


def _call_members(value: Object) -> tuple[str, ...]:
    if value.declarations[0].scope.module.is_python:
        return ("__init__",) if value.is_class else ("__call__",)
    if value.is_class:
        return (CONSTRUCT,)
    return (CALL,) if any(d.kind == "class" for d, _ in value.declarations) else (CALL, CONSTRUCT)


def _of_kinds(symbol: Symbol, *kinds: str) -> tuple[Declared, ...]:
    return tuple(declared for declared in symbol.declarations if declared.declaration.kind in kinds)


def _is_python_builtin(name: str, scope: Scope) -> bool:
    link = scope.module.summary.imports.get(name)
    return link is not None and link.module in _PYTHON_BUILTINS and scope.module.is_python
