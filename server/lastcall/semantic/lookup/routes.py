"""Follows a route, as `Use` spells it, to the declarations at its end."""

import re
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from lastcall.semantic.lookup.modules import Modules
from lastcall.semantic.lookup.types import Types
from lastcall.semantic.lookup.values import Narrowed, Object, Scope, Symbol, Value, Values
from lastcall.syntax.summary import INDEX, WHOLE_MODULE, Tuple, Type
from lastcall.syntax.typescript.summary_types import TypeReader

_STEP = re.compile(r"\.\[\]|\.[^.({<]+|\([^)]*\)|\{[^}]*\}|<[^>]*>")
MAX_ALTERNATIVES = 200
_KEPT_ROUTES = 512


class Reached(NamedTuple):
    """Where a route leads. `symbols` is empty unless its last step is a member, or it has no steps."""

    values: Values = ()
    symbols: tuple[Symbol, ...] = ()


def split_route(route: str) -> tuple[str, list[str]]:
    """The specifier and the steps. A specifier may start with `#` itself, as in Node's `#utils`."""
    found = re.fullmatch(r"(.*?)#((?:[.({].*)?)", route, re.DOTALL)
    return (found[1], _STEP.findall(found[2])) if found else (route, [])


def member_name(step: str) -> str | None:
    return step[1:] if step.startswith(".") and step != ".[]" else None


class Lookup:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.types = Types(modules)
        self._reached = lru_cache(_KEPT_ROUTES)(self._reach)

    def forget_own_files(self) -> None:
        self._reached.cache_clear()
        self.types.names.forget_own_files()

    def follow(self, importer: Path, route: str) -> Reached:
        return self.follow_steps(importer, *split_route(route))

    def follow_exports(self, file: Path, steps: str) -> Reached:
        """Where steps such as `.Cart{}.size` lead from what a file exports."""
        return self.follow_steps(file, "", _STEP.findall(steps), sees_unexported=False)

    def follow_steps(
        self, importer: Path, specifier: str, steps: list[str], *, sees_unexported: bool = True
    ) -> Reached:
        module = self.types.names.module(importer, specifier)
        # Most routes mean the same in every file, and are remembered for all of them.
        depends_on_importer = (sees_unexported and not specifier) or any(step.startswith("<") for step in steps)
        user = self.types.names.module(importer, "") if depends_on_importer else None
        reached = self._reached(module, specifier, tuple(steps), user) if module else Reached()
        self.types.renew_budget()
        return reached

    def _reach(self, module: Scope, specifier: str, steps: tuple[str, ...], user: Scope | None) -> Reached:
        """`user` is the file that the route is in. It sees its own names, exported or not."""
        types = self.types
        before = self._reached(module, specifier, steps[:-1], user) if steps else None
        types.renew_budget()
        if before is None:
            return self._holding((Symbol(specifier, module=module),))
        step = steps[-1]
        if user is module and len(steps) == 1 and (name := member_name(step)):
            symbol = types.names.visible(module, name) or types.names.exported(module, name)
            return self._holding((symbol,) if symbol else ())
        if user and step.startswith("<"):
            listed = _written_type(f"[{step[1:-1]}]")
            reached = Reached(
                types.specialised(before.values, user.typed(listed.items if isinstance(listed, Tuple) else ()))
            )
        elif user and step.startswith("{") and step != "{}":
            reached = Reached(types.evaluate(_written_type(step[1:-1]), user))
        else:
            reached = self._step(before, step)
        if types.is_spent:
            return Reached()
        return reached if len(reached.values) <= MAX_ALTERNATIVES else Reached((), reached.symbols)

    def _holding(self, symbols: tuple[Symbol, ...]) -> Reached:
        # A pack writes the member of an interface as `Cart.size`, though `Cart` is no value.
        values = (value for symbol in symbols for value in self.types.held(symbol) or self.types.instances(symbol))
        return Reached(tuple(values), symbols)

    def _step(self, reached: Reached, step: str) -> Reached:
        types, values = self.types, reached.values
        if step[1:].isdecimal() and not types.members(values, step[1:]):
            return Reached(types.items(values, int(step[1:])))
        if name := member_name(step):
            if symbols := types.members(values, name):
                return self._holding(symbols)
            is_python = any(isinstance(v, Object) and v.declarations[0].scope.module.is_python for v in values)
            records = () if is_python else tuple(v for v in values if isinstance(v, Object) and not v.name)
            return Reached(self._holding(types.members(records, INDEX)).values)
        if step == ".[]":
            return Reached(types.elements(values))
        if step == "{}":
            if any(symbol.declarations for symbol in reached.symbols):
                return Reached(tuple(value for symbol in reached.symbols for value in types.instances(symbol)))
            return Reached(tuple(v._replace(is_class=False) if isinstance(v, Object) else v for v in values))
        callees = self.callees(values)
        if step == "()":
            return Reached(types.returned(callees))
        which = step[1:-1]
        return Reached(types.taken(types.overloads(callees), int(which) if which.isdecimal() else which))

    def callees(self, values: Values) -> Values:
        """`values`, with what a module is if it is one value: `require("shop")()`."""
        wholes = self.types.members(tuple(v for v in values if isinstance(v, Scope)), WHOLE_MODULE)
        return values + self._holding(wholes).values

    def identities(self, importer: Path, route: str) -> tuple[str, ...]:
        """Strings that two routes share if they lead to the same thing.

        The route's own comes first. Then, for a name in a module, come the modules that passed it on under that name,
        and for a member of a class, its bases up to the one that declares it.
        """
        specifier, steps = split_route(route)
        last = next((index for index in reversed(range(len(steps))) if member_name(steps[index])), None)
        if last is None:
            module = self.types.names.module(importer, specifier)
            return (_full_name(module) + "".join(steps),) if module else ()
        name, rest = steps[last][1:], "".join(steps[last + 1 :])
        owners = self.follow_steps(importer, specifier, steps[:last]).values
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


def _written_type(encoded: str) -> Type:
    return TypeReader(b"").written(unquote(encoded))


def _full_name(scope: Scope) -> str:
    return f"{scope.module.path}#{scope.prefix}"
