"""Finds every call of a function by following its value forward. Whatever cannot be followed blocks the chain."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from lastcall.engine.chains.blockers import BY_HAND, BlockedError, SynchronousError
from lastcall.engine.chains.carriers import AWAIT, CALL, DEFAULT, MAX_STEPS, NEW, Carrier, Steps
from lastcall.engine.chains.contracts import Contracts
from lastcall.engine.chains.importers import Importers
from lastcall.engine.context import Context
from lastcall.languages import document
from lastcall.languages.source import Source
from lastcall.languages.terms import Call, Exported, Passed, Returned
from lastcall.languages.typescript import uses
from lastcall.languages.typescript.effects import method_of
from lastcall.languages.typescript.loading import member_mentions
from lastcall.languages.typescript.nodes import CLASSES, unwrapped

MAX_CARRIERS = 5000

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
        self._resolver = context.resolver
        self._context = context
        self._importers = importers
        self._function = function
        self._contracts = Contracts(context, function)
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
        found.is_hosted |= self._contracts.is_hosted
        if self._exports and not (found.calls or found.maps or found.is_hosted):
            (source, _), node = next(iter(self._exports.items()))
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
                elif self._contracts.describes(self._resolver.value(source, reference.expression)):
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
                self._spread(self._contracts.typed(carrier, declared).at(node))
            case uses.Resolved(node):
                self._add(carrier.after(node) if carrier.starts(AWAIT) else carrier.at(node))
            case uses.Accessed(node, key):
                self._access(carrier, node, key)
            case uses.Called(call):
                self._call(carrier, call)
            case Passed():
                self._pass(carrier, use)
            case uses.Bound() | uses.Kept() | Returned() if self._is_stored_by(carrier, use):
                self._store(carrier, use)
            case uses.Bound(target, declared):
                self._bind(self._contracts.typed(carrier, declared), target)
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
                promise = [AWAIT] if source.is_async(function) and not carrier.starts(AWAIT) else []
                typed = self._contracts.typed(carrier, document.field(function, "return_type"))
                self._add(typed.at(function, *([] if document.has_token(function, "get") else [CALL]), *promise))
            case Exported(name):
                self._export(carrier.at(carrier.node, f".{name}"))
            case _:
                self._lose(carrier)

    def _lose(self, carrier: Carrier, why: str | None = None) -> None:
        """The value goes where it cannot be followed."""
        self._contracts.refuse_synchronous(carrier)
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

    # One kind of use each

    def _access(self, carrier: Carrier, node: Node, key: str | None) -> None:
        source, call = carrier.source, carrier.source.call(node)
        if not carrier.steps and call and key in ("call", "apply"):
            self._found.calls.append((source, call))
        elif carrier.starts(f".{key}") or (key is None and carrier.starts(f".{uses.ELEMENT}")):
            self._add(carrier.after(node))
        elif carrier.starts(AWAIT) and key == "then" and call and call.arguments:
            self._receive(carrier.after(node), source, unwrapped(call.arguments[0].value), 0)
        elif not carrier.steps or carrier.steps[0] in (CALL, AWAIT, f".{uses.ELEMENT}"):
            if key not in ("length", "name"):
                self._lose(carrier)
        elif key in (None, "prototype", uses.ELEMENT):
            self._lose(carrier)

    def _call(self, carrier: Carrier, call: Call) -> None:
        is_new = call.node.type == "new_expression"
        if carrier.starts(NEW if is_new else CALL):
            self._add(carrier.after(call.node))
        elif is_new and (not carrier.steps or carrier.starts(CALL)):
            self._lose(carrier, "is used as a constructor, which cannot be async")
        elif not carrier.steps:
            self._found.calls.append((carrier.source, call))

    def _pass(self, carrier: Carrier, passed: Passed) -> None:
        source, call, position = carrier.source, passed.call, passed.argument.position
        callee = self._resolver.value(source, call.callee)
        receiver, method = method_of(source, call)
        name = method or source.string(call.callee)[:40]
        if self._contracts.awaits(carrier, self._contracts.slots_of(carrier, passed, callee)):
            return
        if not carrier.steps and method == "map" and position == 0:
            self._found.maps.append((source, call))
        elif not carrier.steps:
            why = _ARRAY_CALLBACKS.get(method, "is passed as a value to `{}`, which may not wait for it")
            self._lose(carrier, why.format(name))
        elif (source.string(receiver), method) == ("Object", "freeze"):
            self._add(carrier.at(call.node))
        elif position is not None and callee.definitions and not callee.proven and not callee.likely:
            for each in callee.definitions:
                self._receive(carrier, each.source, each.node, position)
        else:
            self._lose(carrier, f"belongs to a value that is passed to `{name}`, which may not wait for it")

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
                carrier = self._contracts.typed(carrier, document.field(binding.node.parent, "type"))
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
        holder = self._contracts.typed(carrier, document.field(kept.member, "type")).at(container, f".{kept.key}")
        if container.type not in CLASSES:
            self._spread(holder)
        elif uses.is_private(source, kept):
            self._keep_private(holder, kept)
        else:
            self._spread(self._contracts.inherited(holder, source, container), kept.static)

    def _spread(self, holder: Carrier, static: bool = False) -> None:
        """Follow an object literal or class from inside and from outside."""
        is_instance = holder.node.type in CLASSES and not static
        self._add(holder.at(holder.node, NEW) if is_instance else holder)
        for node in uses.selves(holder.source, holder.node, static):
            self._add(holder.at(node))
        for node in uses.selves(holder.source, holder.node, static=True) if is_instance else ():
            self._add(holder.at(node, NEW))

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

    def _inherit(self, carrier: Carrier, subclass: Node) -> None:
        is_instance = carrier.starts(NEW)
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
        self._contracts.refuse_synchronous(carrier if is_commonjs else carrier.after(carrier.node))
        for node in uses.exports_objects(module) if is_commonjs else ():
            self._add(carrier.at(node))
        try:
            importers = self._importers.of(
                module, carrier.node, steps[0][1:] if steps and steps[0] != DEFAULT else None
            )
        except BlockedError:
            if carrier.is_promised:
                return
            raise
        for source, taken in importers:
            whole = carrier._replace(source=source, node=taken.node)
            if taken.name is None or (is_commonjs and taken.name == "default" and not whole.starts(DEFAULT)):
                part = whole
            elif whole.starts(f".{taken.name}"):
                part = whole.after(whole.node)
            else:
                continue
            if taken.node.type == "export_statement":
                named = [f".{taken.exported_as}"] if taken.exported_as else []
                if named or not (part.starts(DEFAULT) or (steps and source.export(steps[0][1:]) is not None)):
                    self._export(part.at(taken.node, *named))
            elif taken.node.type == "identifier":
                self._bind(part, taken.node)
                if is_commonjs and taken.name is None and steps:
                    self._bind(part.at(taken.node, DEFAULT), taken.node)
            else:
                self._add(part.at(taken.node, AWAIT) if taken.is_promised else part)
