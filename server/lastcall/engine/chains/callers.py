"""Finds every call of a function by following its value forward. Whatever cannot be followed blocks the chain.

A carrier is an expression from which some steps lead to the function: none for its own name, `.read` for an
object that has it as a method, `new` and `.read` for that object's class.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from lastcall.engine.chains.blockers import BY_HAND, BlockedError, SynchronousError
from lastcall.engine.chains.importers import Importers
from lastcall.engine.chains.slots import consequence_in, depends_on_first_argument, is_awaited_slot
from lastcall.engine.context import Context
from lastcall.engine.values import Value, both
from lastcall.languages import document
from lastcall.languages.source import Source
from lastcall.languages.terms import Call, Exported, Passed, Returned
from lastcall.languages.typescript import uses
from lastcall.languages.typescript.effects import method_of
from lastcall.languages.typescript.loading import member_mentions
from lastcall.languages.typescript.nodes import CLASSES, unwrapped

MAX_STEPS = 8
MAX_CARRIERS = 5000

Steps = tuple[str, ...]
_CALL, _NEW, _AWAIT, _DEFAULT = "()", "new", "await", ".default"
_UNRESOLVED = "may be called on a value that cannot be resolved"
_REDECLARED = "is declared or assigned more than once"
_ARRAY_CALLBACKS = {
    **dict.fromkeys(
        ("every", "filter", "find", "findIndex", "findLast", "findLastIndex", "some"),
        "is the predicate of `{}`, to which every promise is true",
    ),
    **dict.fromkeys(("sort", "toSorted"), "is the comparator of `{}`, which cannot wait for a promise"),
    **dict.fromkeys(
        ("flatMap", "forEach", "reduce", "reduceRight"), "is the callback of `{}`, which does not wait for it"
    ),
}


class Carrier(NamedTuple):
    source: Source
    node: Node
    steps: Steps = ()
    # The SDK's type for it allows a promise, so code that cannot be followed has to expect one.
    is_promised: bool = False

    def at(self, node: Node, *before: str) -> "Carrier":
        return self._replace(node=node, steps=(*before, *self.steps))

    def after(self, node: Node) -> "Carrier":
        """`node` has taken the first step."""
        return self._replace(node=node, steps=self.steps[1:])

    def starts(self, step: str) -> bool:
        return self.steps[:1] == (step,)


@dataclass
class Callers:
    calls: list[tuple[Source, Call]] = field(default_factory=list)
    # Calls of `map` that have the function as their callback.
    maps: list[tuple[Source, Call]] = field(default_factory=list)
    # Each `ReturnType<typeof f>`.
    result_types: list[tuple[Source, Node]] = field(default_factory=list)
    is_hosted: bool = False


def callers_of(context: Context, importers: Importers, source: Source, function: Node) -> Callers:
    start = Carrier(source, function)
    return _Search(context, importers, function).run(start, uses.uses(source, function))


class _Search:
    def __init__(self, context: Context, importers: Importers, function: Node, is_stored: bool = False) -> None:
        self._is_stored = is_stored
        self._pack = context.pack
        self._resolver = context.resolver
        self._context = context
        self._importers = importers
        self._function = function
        self._found = Callers()
        self._pending: deque[Carrier] = deque()
        self._seen: set[Carrier] = set()
        # The name of the member that the function is, if it is one.
        self._key: str | None = None
        self._exports: dict[tuple[Source, Steps], Node] = {}

    def run(self, start: Carrier, first_uses: Sequence[uses.Use | None]) -> Callers:
        self._seen.add(start)
        for each in first_uses:
            self._follow(start, each)
        while self._pending or self._add_by_name():
            carrier = self._pending.popleft()
            for each in uses.uses(carrier.source, carrier.node):
                self._follow(carrier, each)
        found = self._found
        for (source, _), node in self._exports.items() if not (found.calls or found.maps or found.is_hosted) else ():
            why = "is exported but never called in the plugin, so its callers are elsewhere"
            raise BlockedError(why, source, node, "exported", BY_HAND)
        return found

    def _add_by_name(self) -> bool:
        """A member may also be called where no value leads: through a declared type, or a `this` of unknown origin."""
        for source in dict.fromkeys(carrier.source for carrier in self._seen) if self._key else ():
            for reference in source.references(self._key or ""):
                carrier = Carrier(source, reference.expression)
                if reference.role != "member" or reference.receiver is None or carrier in self._seen:
                    continue
                if uses.is_stray_this(source, reference.receiver):
                    self._lose(carrier, _UNRESOLVED)
                elif self._is_described_by(self._resolver.value(source, reference.expression)):
                    self._add(carrier)
        return bool(self._pending)

    def _add(self, carrier: Carrier) -> None:
        if len(carrier.steps) > MAX_STEPS or len(self._seen) > MAX_CARRIERS:
            self._lose(carrier)
        elif carrier not in self._seen:
            self._seen.add(carrier)
            self._pending.append(carrier)
            if uses.is_exports_object(carrier.source, carrier.node):
                self._export(carrier, is_commonjs=True)

    def _follow(self, carrier: Carrier, use: uses.Use | None) -> None:
        source, steps = carrier.source, carrier.steps
        match use:
            case uses.Looked():
                pass
            case uses.Same(node, declared, among_others) if steps or not among_others:
                self._spread(self._typed(carrier, declared).at(node))
            case uses.Resolved(node):
                self._add(carrier.after(node) if carrier.starts(_AWAIT) else carrier.at(node))
            case uses.Accessed(node, key):
                self._access(carrier, node, key)
            case uses.Called(call):
                self._call(carrier, call)
            case Passed():
                self._pass(carrier, use)
            case uses.Bound() | uses.Kept() | Returned() if self._is_stored_by(carrier, use):
                self._store(carrier, use)
            case uses.Bound(target, declared):
                self._bind(self._typed(carrier, declared), target)
            case uses.Kept():
                self._keep(carrier, use)
            case uses.Overwritten(by):
                if not steps and carrier.at(by) not in self._seen and source.is_assigned(carrier.node):
                    self._lose(carrier, "is replaced by another function")
            case uses.Extended(subclass):
                self._inherit(carrier, subclass)
            case uses.TypeOf(result) if steps or result:
                self._found.result_types += [(source, result)] if result and not steps else []
            case uses.TypeOf():
                self._lose(carrier, "lends its type to other code")
            case Returned(function) if not document.has_token(function, "*"):
                promise = [_AWAIT] if source.is_async(function) and not carrier.starts(_AWAIT) else []
                typed = self._typed(carrier, document.field(function, "return_type"))
                self._add(typed.at(function, *([] if document.has_token(function, "get") else [_CALL]), *promise))
            case Exported(name):
                self._export(carrier.at(carrier.node, f".{name}"))
            case _:
                self._lose(carrier)

    def _lose(self, carrier: Carrier, why: str | None = None) -> None:
        """The value goes where it cannot be followed."""
        self._refuse_synchronous(carrier)
        if not carrier.is_promised:
            lost = "belongs to a value that goes where its callers cannot be followed"
            why = why or (lost if carrier.steps else "is used as a value, so its callers cannot be found")
            raise BlockedError(why, carrier.source, carrier.node, "used here")

    def _is_stored_by(self, carrier: Carrier, use: uses.Use) -> bool:
        """Whether the use does more with the function itself than to name it or export it."""
        if carrier.steps or self._is_stored:
            return False
        holders = (use.container, document.field(use.container.parent, "left")) if isinstance(use, uses.Kept) else ()
        is_exported = any(uses.is_exports_object(carrier.source, holder) for holder in holders)
        return isinstance(use, Returned) or not (is_exported or unwrapped(carrier.node) == self._function)

    def _is_described_by(self, value: Value) -> bool:
        return any(each.node == self._function for each in value.definitions + value.shapes)

    # The SDK's side

    def _stepped(self, value: Value, steps: Steps) -> Value:
        for step in steps:
            value = value if step in (_AWAIT, _NEW) else self._resolver.step(value, step)
        return value

    def _refuse_synchronous(self, carrier: Carrier, slots: Value | None = None) -> None:
        slots = slots or self._resolver.destination(carrier.source, carrier.node)
        if consequence := consequence_in(self._pack, self._stepped(slots, carrier.steps)):
            raise SynchronousError(consequence, carrier.source, carrier.node)

    def _is_hosted(self, carrier: Carrier, slots: Value) -> bool:
        self._refuse_synchronous(carrier, slots)
        is_hosted = is_awaited_slot(self._pack, self._stepped(slots, carrier.steps))
        self._found.is_hosted |= is_hosted
        return is_hosted

    def _typed(self, carrier: Carrier, declared: Node | None) -> Carrier:
        """A declared type has to allow a promise, or to follow the function's own."""
        source = carrier.source
        if declared is None or source.string(declared).lstrip(": ") in ("any", "unknown", "const"):
            return carrier
        value = self._resolver.value(source, declared)
        if self._is_hosted(carrier, value):
            return carrier._replace(is_promised=True)
        for step in carrier.steps:
            if step.startswith("."):
                value = self._resolver.member(value, step[1:])
            elif step == _CALL:
                typed = (*value.definitions, *value.shapes)
                value = both([self._resolver.value(each.source, each.source.returns(each.node)) for each in typed])
        if not carrier.is_promised and not self._is_described_by(value):
            raise BlockedError("has its type declared elsewhere", source, declared, "declared", BY_HAND)
        return carrier

    # One kind of use each

    def _access(self, carrier: Carrier, node: Node, key: str | None) -> None:
        source, call = carrier.source, carrier.source.call(node)
        if not carrier.steps and call and key in ("call", "apply"):
            self._found.calls.append((source, call))
        elif carrier.starts(f".{key}") or (key is None and carrier.starts(f".{uses.ELEMENT}")):
            self._add(carrier.after(node))
        elif carrier.starts(_AWAIT) and key == "then" and call and call.arguments:
            self._receive(carrier.after(node), source, unwrapped(call.arguments[0].value), 0)
        elif not carrier.steps or carrier.steps[0] in (_CALL, _AWAIT, f".{uses.ELEMENT}"):
            if key not in ("length", "name"):
                self._lose(carrier)
        elif key in (None, "prototype", uses.ELEMENT):
            self._lose(carrier)

    def _call(self, carrier: Carrier, call: Call) -> None:
        is_new = call.node.type == "new_expression"
        if carrier.starts(_NEW if is_new else _CALL):
            self._add(carrier.after(call.node))
        elif is_new and (not carrier.steps or carrier.starts(_CALL)):
            self._lose(carrier, "is used as a constructor, which cannot be async")
        elif not carrier.steps:
            self._found.calls.append((carrier.source, call))

    def _pass(self, carrier: Carrier, passed: Passed) -> None:
        source, call, position = carrier.source, passed.call, passed.argument.position
        callee = self._resolver.value(source, call.callee)
        receiver, method = method_of(source, call)
        if self._is_hosted(carrier, self._slots(carrier, passed, callee)):
            return
        if not carrier.steps and method == "map" and position == 0:
            self._found.maps.append((source, call))
        elif not carrier.steps:
            name = method or source.string(call.callee)[:40]
            why = _ARRAY_CALLBACKS.get(method, "is passed as a value to `{}`, which may not wait for it")
            self._lose(carrier, why.format(name))
        elif (source.string(receiver), method) == ("Object", "freeze"):
            self._add(carrier.at(call.node))
        elif position is not None and callee.definitions and not callee.proven and not callee.likely:
            for each in callee.definitions:
                self._receive(carrier, each.source, each.node, position)
        else:
            name = method or source.string(call.callee)[:40]
            self._lose(carrier, f"belongs to a value that is passed to `{name}`, which may not wait for it")

    def _slots(self, carrier: Carrier, passed: Passed, callee: Value) -> Value:
        resolver, callees = self._resolver, [callee]
        if depends_on_first_argument(self._pack, callee):
            literal = resolver.literal(carrier.source, passed.call.arguments[0].value)
            if literal is None:
                why = (
                    "is registered under a name that is only known when the plugin runs, and may have to be synchronous"
                )
                raise BlockedError(why, carrier.source, passed.call.node, "registered", BY_HAND)
            callees.append(resolver.step(callee, f"[{literal.source.literal_text(literal.node)}]"))
        return both([resolver.step(each, f"({passed.argument.position})") for each in callees])

    def _receive(self, carrier: Carrier, source: Source, callee: Node, position: int) -> None:
        receivers = uses.receivers(source, callee, position)
        if receivers is None:
            self._lose(carrier)
        for receiver in receivers or ():
            self._follow(carrier._replace(source=source, node=callee), receiver)

    def _bind(self, carrier: Carrier, target: Node) -> None:
        source, variable = carrier.source, carrier.source.variable(target)
        if target.type.endswith(("object_pattern", "array_pattern")):
            for key, inner in uses.taken_apart(source, target):
                if key is None:
                    self._lose(carrier.at(inner))
                elif carrier.starts(f".{key}"):
                    self._bind(carrier.after(inner), inner)
            return
        if variable is None:
            self._lose(carrier.at(target))
            return
        for binding in variable.bindings:
            if not carrier.steps and binding.node != target:
                raise BlockedError(_REDECLARED, source, binding.node, "declared again", BY_HAND)
            if binding.node != target and binding.scope and binding.node.parent:
                carrier = self._typed(carrier, document.field(binding.node.parent, "type"))
            exporter = uses.exporter(source, binding.node) if binding.scope else None
            if exporter == source.root:
                self._export(carrier.at(binding.node, f".{variable.name}"))
            elif exporter:
                self._lose(carrier.at(binding.node))
        for use in source.uses(variable):
            self._add(carrier.at(use))

    def _keep(self, carrier: Carrier, kept: uses.Kept) -> None:
        source, container = carrier.source, kept.container
        self._key = self._key or (kept.key if kept.member and not carrier.steps else None)
        for other in uses.namesakes(source, kept) if not carrier.steps else ():
            raise BlockedError(_REDECLARED, source, other, "declared again", BY_HAND)
        holder = self._typed(carrier, document.field(kept.member, "type")).at(container, f".{kept.key}")
        if container.type not in CLASSES:
            self._spread(holder)
        elif uses.is_private(source, kept):
            self._keep_private(holder, kept)
        else:
            self._spread(self._checked_supertypes(holder, source, container), kept.static)

    def _spread(self, holder: Carrier, static: bool = False) -> None:
        """Follow an object literal or class from inside and from outside."""
        is_instance = holder.node.type in CLASSES and not static
        self._add(holder.at(holder.node, _NEW) if is_instance else holder)
        for node in uses.selves(holder.source, holder.node, static):
            self._add(holder.at(node))
        for node in uses.selves(holder.source, holder.node, static=True) if is_instance else ():
            self._add(holder.at(node, _NEW))

    def _keep_private(self, holder: Carrier, kept: uses.Kept) -> None:
        """Only the class can name a private member, so it does not matter where its instances go."""
        source = holder.source
        selves = set(uses.selves(source, kept.container, kept.static))
        for node in member_mentions(source, kept.key):
            reference = source.reference(node)
            receiver = reference.receiver if reference else None
            is_inside = document.within(node, kept.container)
            if reference and receiver:
                value = self._resolver.value(source, receiver)
                is_ours = any(each.node == kept.container for each in value.definitions)
                if unwrapped(receiver) in selves or is_ours or (is_inside and kept.key.startswith("#")):
                    self._add(holder.after(reference.expression))
                elif is_inside and receiver.type == "identifier" and value.certainty == 1 and not value.instance:
                    self._lose(holder.at(node), _UNRESOLVED)
            elif reference and is_inside:
                self._lose(holder.after(node))

    def _checked_supertypes(self, holder: Carrier, source: Source, definition: Node, depth: int = 0) -> Carrier:
        """A base class may declare the member, and call it."""
        name = holder.steps[0][1:]
        for node in uses.supertypes(source, definition):
            value = self._resolver.value(source, node)
            if self._is_hosted(holder, value):
                return holder._replace(is_promised=True)
            own = value.definitions + value.shapes
            if not own or depth > MAX_STEPS or any(each.source.mentions(each.node, [name]) for each in own):
                why = f"{'has' if own else 'may have'} its type declared elsewhere, in `{source.string(node)[:40]}`"
                raise BlockedError(why, source, node, "declared", BY_HAND)
            for each in own:
                holder = self._checked_supertypes(holder, each.source, each.node, depth + 1)
        return holder

    def _inherit(self, carrier: Carrier, subclass: Node) -> None:
        is_instance = carrier.starts(_NEW)
        holder = carrier.after(subclass) if is_instance else carrier.at(subclass)
        if not holder.steps or not holder.steps[0].startswith("."):
            self._lose(carrier)
        elif carrier.source.member(subclass, holder.steps[0][1:]) is not None:
            raise BlockedError("is overridden in a subclass", carrier.source, subclass, "the subclass", BY_HAND)
        else:
            self._spread(holder, static=not is_instance)

    def _store(self, carrier: Carrier, use: uses.Use) -> None:
        """The function may travel as a value only to where the host awaits it."""
        try:
            found = _Search(self._context, self._importers, self._function, is_stored=True).run(carrier, [use])
        except SynchronousError:
            raise
        except BlockedError:
            found = Callers()
        if found.calls or found.maps or not found.is_hosted:
            self._lose(carrier, f"is {'returned' if isinstance(use, Returned) else 'stored'} as a value")
        self._found.is_hosted = True

    def _export(self, carrier: Carrier, is_commonjs: bool = False) -> None:
        """`carrier` has the steps from the module as a whole."""
        module, steps = carrier.source, carrier.steps
        if (module, steps) in self._exports:
            return
        self._exports[module, steps] = carrier.node
        if len(steps) > MAX_STEPS:
            self._lose(carrier)
            return
        self._refuse_synchronous(carrier if is_commonjs else carrier.after(carrier.node))
        for node in uses.exports_objects(module) if is_commonjs else ():
            self._add(carrier.at(node))
        try:
            importers = self._importers.of(
                module, carrier.node, steps[0][1:] if steps and steps[0] != _DEFAULT else None
            )
        except BlockedError:
            if carrier.is_promised:
                return
            raise
        for source, taken in importers:
            whole = carrier._replace(source=source, node=taken.node)
            if taken.name is None or (is_commonjs and taken.name == "default" and not whole.starts(_DEFAULT)):
                part = whole
            elif whole.starts(f".{taken.name}"):
                part = whole.after(whole.node)
            else:
                continue
            if taken.node.type == "export_statement":
                named = [f".{taken.exported_as}"] if taken.exported_as else []
                if named or not (part.starts(_DEFAULT) or (steps and source.export(steps[0][1:]) is not None)):
                    self._export(part.at(taken.node, *named))
            elif taken.node.type == "identifier":
                self._bind(part, taken.node)
                if is_commonjs and taken.name is None and steps:
                    self._bind(part.at(taken.node, _DEFAULT), taken.node)
            else:
                self._add(part.at(taken.node, _AWAIT) if taken.is_promised else part)
