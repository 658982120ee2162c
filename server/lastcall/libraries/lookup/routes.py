"""Follows a route, as `Use` spells it, to the declarations at its end."""

import re
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from lastcall.languages.summary import INDEX, WHOLE_MODULE
from lastcall.libraries.lookup.modules import Modules
from lastcall.libraries.lookup.types import Types
from lastcall.libraries.lookup.values import Narrowed, Object, Scope, Symbol, Value, Values

_STEP = re.compile(r"\.\[\]|\.[^.({]+|\([^)]*\)|\{\}")
MAX_ALTERNATIVES = 200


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

    def follow(self, importer: Path, route: str) -> Reached:
        return self.follow_steps(importer, *split_route(route))

    def follow_exports(self, file: Path, steps: str) -> Reached:
        """Where steps such as `.Cart{}.size` lead from what a file exports."""
        return self.follow_steps(file, "", _STEP.findall(steps), sees_all=False)

    def follow_steps(self, importer: Path, specifier: str, steps: list[str], *, sees_all: bool = True) -> Reached:
        types = self.types
        module = types.names.module(importer, specifier)
        if module is None:
            return Reached()
        types.renew_budget()
        if sees_all and not specifier and steps and (name := member_name(steps[0])):
            # A file sees its own names, exported or not.
            symbol = types.names.visible(module, name) or types.names.exported(module, name)
            reached, steps = self._holding((symbol,) if symbol else ()), steps[1:]
        else:
            reached = self._holding((Symbol(specifier, module=module),))
        for step in steps:
            types.renew_budget()
            reached = self._step(reached, step)
            if types.is_spent or len(reached.values) > MAX_ALTERNATIVES:
                reached = Reached((), () if types.is_spent else reached.symbols)
        types.renew_budget()
        return reached

    def _holding(self, symbols: tuple[Symbol, ...]) -> Reached:
        # A pack writes the member of an interface as `Cart.size`, though `Cart` is no value.
        values = (value for symbol in symbols for value in self.types.held(symbol) or self.types.instances(symbol))
        return Reached(tuple(values), symbols)

    def _step(self, reached: Reached, step: str) -> Reached:
        types, values = self.types, reached.values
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
            return (_place(module) + "".join(steps),) if module else ()
        name, rest = steps[last][1:], "".join(steps[last + 1 :])
        owners = self.follow_steps(importer, specifier, steps[:last]).values
        places = (place for owner in owners for place in self._places(owner, name))
        return tuple(dict.fromkeys(f"{place}{name}{rest}" for place in places))

    def _places(self, owner: Value, name: str) -> list[str]:
        if isinstance(owner, Narrowed):
            return self._places(owner.whole, name) if (name in owner.keys) == owner.keeps else []
        if isinstance(owner, Scope):
            symbol = self.types.names.exported(owner, name)
            hops = takewhile(lambda hop: hop.name == name, symbol.hops) if symbol else ()
            return [_place(scope) for scope in (owner, *(hop.scope for hop in hops))]
        places = []
        for ancestor in self.types.ancestry(owner, name) if isinstance(owner, Object) else ():
            declaration, scope = ancestor.declarations[0]
            # An object type has no name, so the line of its first member stands for it.
            label = ancestor.name or next((str(members[0].line) for members in declaration.members.values()), "")
            if scope.module.package or scope.module.is_own:
                places.append(f"{_place(scope)}{label}.")
            if any(name in d.members for d, _ in ancestor.declarations):
                break
        return places


def _place(scope: Scope) -> str:
    return f"{scope.module.path}#{scope.prefix}"
