"""Follows a route to the declarations at its end."""

from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from lastcall.routes import Route, Step
from lastcall.semantic.lookup.modules import Modules
from lastcall.semantic.lookup.types import Types
from lastcall.semantic.lookup.values import UNKNOWN, Narrowed, Object, Scope, Symbol, Value, Values
from lastcall.syntax.summary import INDEX, WHOLE_MODULE, Tuple
from lastcall.syntax.typescript.summary_types import TypeReader

MAX_ALTERNATIVES = 200
_KEPT_ROUTES = 512


class Reached(NamedTuple):
    """Where a route leads. `symbols` is empty unless its last step is a member, or it has no steps."""

    values: Values = ()
    symbols: tuple[Symbol, ...] = ()


class Lookup:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.types = Types(modules)
        self._reached = lru_cache(_KEPT_ROUTES)(self._reach)

    def forget_own_files(self) -> None:
        self._reached.cache_clear()
        self.types.names.forget_own_files()

    def follow(self, importer: Path, route: Route, *, sees_unexported: bool = True) -> Reached:
        module = self.types.names.module(importer, route.start)
        # Most routes mean the same in every file, and are remembered for all of them.
        depends_on_importer = (sees_unexported and not route.start) or route.has("type arguments")
        user = self.types.names.module(importer, "") if depends_on_importer else None
        reached = self._reached(module, route, user) if module else Reached()
        self.types.renew_budget()
        return reached

    def _reach(self, module: Scope, route: Route, user: Scope | None) -> Reached:
        """`user` is the file that the route is in. It sees its own names, exported or not."""
        types = self.types
        before = self._reached(module, route.holder, user) if route.steps else None
        types.renew_budget()
        if before is None:
            return self._holding((Symbol(route.start, module=module),))
        step = route.steps[-1]
        if user is module and len(route.steps) == 1 and step.name:
            symbol = types.names.visible(module, step.name) or types.names.exported(module, step.name)
            return self._holding((symbol,) if symbol else ())
        if user and step.kind == "type arguments":
            listed = TypeReader(b"").written(f"[{step.text}]")
            reached = Reached(
                types.specialised(before.values, user.typed(listed.items if isinstance(listed, Tuple) else ()))
            )
        elif user and step.kind == "type":
            reached = Reached(types.evaluate(TypeReader(b"").written(step.text), user))
        else:
            reached = self._step(before, step)
        if types.is_spent:
            return Reached()
        return reached if len(reached.values) <= MAX_ALTERNATIVES else Reached((), reached.symbols)

    def _holding(self, symbols: tuple[Symbol, ...]) -> Reached:
        # A pack writes the member of an interface as `Cart.size`, though `Cart` is no value.
        values = (value for symbol in symbols for value in self.types.held(symbol) or self.types.instances(symbol))
        return Reached(tuple(values), symbols)

    def _step(self, reached: Reached, step: Step) -> Reached:
        types, values = self.types, reached.values
        if step.kind == "member":
            if symbols := types.members(values, step.name):
                return self._holding(symbols)
            if step.name.isdecimal():
                return Reached(types.items(values, int(step.name)))
            is_python = any(isinstance(v, Object) and v.declarations[0].scope.module.is_python for v in values)
            records = () if is_python else tuple(v for v in values if isinstance(v, Object) and not v.name)
            return Reached(self._holding(types.members(records, INDEX)).values)
        if step.kind == "element":
            return Reached(types.elements(values))
        if step.kind == "looped":
            return Reached(types.looped(values))
        if step.kind == "instance":
            if any(symbol.declarations for symbol in reached.symbols):
                return Reached(tuple(value for symbol in reached.symbols for value in types.instances(symbol)))
            return Reached(tuple(v._replace(is_class=False) if isinstance(v, Object) else v for v in values))
        callees = self.callees(values)
        if step.kind == "result":
            return Reached(types.returned(callees))
        which = step.text
        return Reached(types.taken(types.overloads(callees), int(which) if which.isdecimal() else which))

    def callees(self, values: Values) -> Values:
        """`values`, with what a module is if it is one value: `require("shop")()`."""
        wholes = self.types.members(tuple(v for v in values if isinstance(v, Scope)), WHOLE_MODULE)
        return values + self._holding(wholes).values

    def identities(self, importer: Path, route: Route) -> tuple[str, ...]:
        """Strings that two routes share if they lead to the same thing.

        The route's own comes first. Then, for a name in a module, come the modules that passed it on under that name,
        and for a member of a class, its bases up to the one that declares it.
        """
        steps = route.steps
        last = next((index for index in reversed(range(len(steps))) if steps[index].name), None)
        if last is None:
            module = self.types.names.module(importer, route.start)
            return (_full_name(module) + "".join(map(str, steps)),) if module else ()
        name, rest = steps[last].name, "".join(map(str, steps[last + 1 :]))
        owners = self.follow(importer, route.first(last)).values
        if UNKNOWN[0] in owners:
            # The alternatives that are in sight may be the rare ones, as where a factory first returns a mock.
            return ()
        prefixes = (prefix for owner in owners for prefix in self._owner_names(owner, name))
        return tuple(dict.fromkeys(f"{prefix}{name}{rest}" for prefix in prefixes))

    def _owner_names(self, owner: Value, name: str) -> list[str]:
        if isinstance(owner, Narrowed):
            return self._owner_names(owner.whole, name) if (name in owner.keys) == owner.keeps else []
        if isinstance(owner, Scope):
            symbol = self.types.names.exported(owner, name)
            hops = takewhile(lambda hop: hop.name == name, symbol.hops) if symbol else ()
            return [_full_name(scope) for scope in (owner, *(hop.scope for hop in hops))]
        if not isinstance(owner, Object):
            return []
        found = []
        for ancestor in self.types.ancestry(owner, name):
            declaration, scope = ancestor.declarations[0]
            # An object type has no name, so the line of its first member stands for it.
            label = ancestor.name or next((str(members[0].line) for members in declaration.members.values()), "")
            if scope.module.package or scope.module.is_own:
                found.append(f"{_full_name(scope)}{label}.")
            if any(name in d.members for d, _ in ancestor.declarations):
                break
        return found


def _full_name(scope: Scope) -> str:
    return f"{scope.module.path}#{scope.prefix}"
