"""Finds every call of a function by following its value forward. Whatever cannot be followed blocks the chain."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from lastcall.deprecations.context import Context
from lastcall.fixes.chains.blockers import BY_HAND, BlockedError, SynchronousError
from lastcall.fixes.chains.contracts import Contracts
from lastcall.fixes.chains.handles import AWAIT, DEFAULT, MAX_STEPS, Handle, Steps
from lastcall.fixes.chains.importers import ImporterSearch
from lastcall.routes import ELEMENT, INSTANCE, RESULT, member
from lastcall.syntax import document
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call, Exported, Passed, ReturnedBy
from lastcall.syntax.typescript import uses
from lastcall.syntax.typescript.effects import method_of
from lastcall.syntax.typescript.loading import member_mentions
from lastcall.syntax.typescript.nodes import CLASSES, unwrapped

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


def callers_of(context: Context, importers: ImporterSearch, source: Source, function: Node) -> Callers:
    start = Handle(source, function)
    return _CallerSearch(context, importers, function).run(start, uses.uses(source, function))


class _CallerSearch:
    def __init__(self, context: Context, importers: ImporterSearch, function: Node, is_stored: bool = False) -> None:
        self._is_stored = is_stored
        self._resolver = context.resolver
        self._context = context
        self._importers = importers
        self._function = function
        self._contracts = Contracts(context, function)
        self._found = Callers()
        self._pending: deque[Handle] = deque()
        self._seen: set[Handle] = set()
        # The name of the member that the function is, if it is one.
        self._key: str | None = None
        self._exports: dict[tuple[Source, Steps], Node] = {}

    def run(self, start: Handle, first_uses: Sequence[uses.Use | None]) -> Callers:
        self._seen.add(start)
        for each in first_uses:
            self._follow(start, each)
        while self._pending or self._add_by_name():
            handle = self._pending.popleft()
            for each in uses.uses(handle.source, handle.node):
                self._follow(handle, each)
        found = self._found
        found.is_hosted |= self._contracts.is_hosted
        if self._exports and not (found.calls or found.maps or found.is_hosted):
            (source, _), node = next(iter(self._exports.items()))
            why = "is exported but never called in the plugin, so its callers are elsewhere"
            raise BlockedError(why, source, node, "exported", BY_HAND)
        return found

    def _add_by_name(self) -> bool:
        """A member may also be called where no value leads: through a declared type, or a `this` of unknown origin."""
        if self._key is None:
            return False
        for source in dict.fromkeys(handle.source for handle in self._seen):
            for reference in source.references(self._key):
                handle = Handle(source, reference.expression)
                if reference.role != "member" or reference.receiver is None or handle in self._seen:
                    continue
                if uses.is_stray_this(source, reference.receiver):
                    self._lose(handle, _UNRESOLVED)
                elif self._contracts.describes(self._resolver.value(source, reference.expression)):
                    self._add(handle)
        return bool(self._pending)

    def _add(self, handle: Handle) -> None:
        if len(handle.steps) > MAX_STEPS or len(self._seen) > MAX_CARRIERS:
            self._lose(handle)
        elif handle not in self._seen:
            self._seen.add(handle)
            self._pending.append(handle)
            if uses.is_exports_object(handle.source, handle.node):
                self._export(handle, is_commonjs=True)

    def _follow(self, handle: Handle, use: uses.Use | None) -> None:
        source, steps = handle.source, handle.steps
        match use:
            case uses.Looked():
                pass
            case uses.Same(node, declared, among_others) if steps or not among_others:
                self._spread(self._contracts.typed(handle, declared).at(node))
            case uses.Resolved(node):
                self._add(handle.after(node) if handle.starts(AWAIT) else handle.at(node))
            case uses.Accessed(node, key):
                self._access(handle, node, key)
            case uses.Called(call):
                self._call(handle, call)
            case Passed():
                self._pass(handle, use)
            case uses.Bound() | uses.Kept() | ReturnedBy() if self._is_stored_by(handle, use):
                self._store(handle, use)
            case uses.Bound(target, declared):
                self._bind(self._contracts.typed(handle, declared), target)
            case uses.Kept():
                self._keep(handle, use)
            case uses.Overwritten(by):
                if not steps and handle.at(by) not in self._seen and source.is_assigned(handle.node):
                    self._lose(handle, "is replaced by another function")
            case uses.Extended(subclass):
                self._inherit(handle, subclass)
            case uses.TypeOf() if steps:
                pass
            case uses.TypeOf(result) if result:
                self._found.result_types.append((source, result))
            case uses.TypeOf():
                self._lose(handle, "lends its type to other code")
            case ReturnedBy(function) if not document.has_token(function, "*"):
                promise = [AWAIT] if source.is_async(function) and not handle.starts(AWAIT) else []
                typed = self._contracts.typed(handle, document.field(function, "return_type"))
                self._add(typed.at(function, *([] if document.has_token(function, "get") else [RESULT]), *promise))
            case Exported(name):
                self._export(handle.at(handle.node, member(name)))
            case _:
                self._lose(handle)

    def _lose(self, handle: Handle, why: str | None = None) -> None:
        """The value goes where it cannot be followed."""
        self._contracts.refuse_synchronous(handle)
        if not handle.is_promised:
            lost = "belongs to a value that goes where its callers cannot be followed"
            why = why or (lost if handle.steps else "is used as a value, so its callers cannot be found")
            raise BlockedError(why, handle.source, handle.node, "used here")

    def _is_stored_by(self, handle: Handle, use: uses.Use) -> bool:
        """Whether the use does more with the function itself than to name it or export it."""
        if handle.steps or self._is_stored:
            return False
        holders = (use.container, document.field(use.container.parent, "left")) if isinstance(use, uses.Kept) else ()
        is_exported = any(uses.is_exports_object(handle.source, holder) for holder in holders)
        return isinstance(use, ReturnedBy) or not (is_exported or unwrapped(handle.node) == self._function)

    # One kind of use each

    def _access(self, handle: Handle, node: Node, key: str | None) -> None:
        source, call = handle.source, handle.source.call(node)
        if not handle.steps and call and key in ("call", "apply"):
            self._found.calls.append((source, call))
        elif handle.starts(ELEMENT if key is None else member(key)):
            self._add(handle.after(node))
        elif handle.starts(AWAIT) and key == "then" and call and call.arguments:
            self._receive(handle.after(node), source, unwrapped(call.arguments[0].value), 0)
        elif not handle.steps or handle.steps[0] in (RESULT, AWAIT, ELEMENT):
            if key not in ("length", "name"):
                self._lose(handle)
        elif key in (None, "prototype", ELEMENT.text):
            self._lose(handle)

    def _call(self, handle: Handle, call: Call) -> None:
        is_new = call.node.type == "new_expression"
        if handle.starts(INSTANCE if is_new else RESULT):
            self._add(handle.after(call.node))
        elif is_new and (not handle.steps or handle.starts(RESULT)):
            self._lose(handle, "is used as a constructor, which cannot be async")
        elif not handle.steps:
            self._found.calls.append((handle.source, call))

    def _pass(self, handle: Handle, passed: Passed) -> None:
        source, call, position = handle.source, passed.call, passed.argument.position
        callee = self._resolver.value(source, call.callee)
        receiver, method = method_of(source, call)
        name = method or source.string(call.callee)[:40]
        if self._contracts.awaits(handle, self._contracts.destination_of(handle, passed, callee)):
            return
        if not handle.steps and method == "map" and position == 0:
            self._found.maps.append((source, call))
        elif not handle.steps:
            why = _ARRAY_CALLBACKS.get(method, "is passed as a value to `{}`, which may not wait for it")
            self._lose(handle, why.format(name))
        elif (source.string(receiver), method) == ("Object", "freeze"):
            self._add(handle.at(call.node))
        elif position is not None and callee.definitions and not callee.proven and not callee.likely:
            for each in callee.definitions:
                self._receive(handle, each.source, each.node, position)
        else:
            self._lose(handle, f"belongs to a value that is passed to `{name}`, which may not wait for it")

    def _receive(self, handle: Handle, source: Source, callee: Node, position: int) -> None:
        receivers = uses.receivers(source, callee, position)
        if receivers is None:
            self._lose(handle)
        for receiver in receivers or ():
            self._follow(handle._replace(source=source, node=callee), receiver)

    def _bind(self, handle: Handle, target: Node) -> None:
        source, variable = handle.source, handle.source.variable(target)
        if target.type.endswith(("object_pattern", "array_pattern")):
            for key, inner in uses.taken_apart(source, target):
                if key is None:
                    self._lose(handle.at(inner))
                elif handle.starts(member(key)):
                    self._bind(handle.after(inner), inner)
            return
        if variable is None:
            self._lose(handle.at(target))
            return
        for binding in variable.bindings:
            if not handle.steps and binding.node != target:
                raise BlockedError(_REDECLARED, source, binding.node, "declared again", BY_HAND)
            if binding.node != target and binding.scope and binding.node.parent:
                handle = self._contracts.typed(handle, document.field(binding.node.parent, "type"))
            exporter = uses.exporter(source, binding.node) if binding.scope else None
            if exporter == source.root:
                self._export(handle.at(binding.node, member(variable.name)))
            elif exporter:
                self._lose(handle.at(binding.node))
        for use in source.uses(variable):
            self._add(handle.at(use))

    def _keep(self, handle: Handle, kept: uses.Kept) -> None:
        source, container = handle.source, kept.container
        self._key = self._key or (kept.key if kept.member and not handle.steps else None)
        if not handle.steps and (other := next(iter(uses.namesakes(source, kept)), None)):
            raise BlockedError(_REDECLARED, source, other, "declared again", BY_HAND)
        holder = self._contracts.typed(handle, document.field(kept.member, "type")).at(container, member(kept.key))
        if container.type not in CLASSES:
            self._spread(holder)
        elif uses.is_private(source, kept):
            self._keep_private(holder, kept)
        else:
            self._spread(self._contracts.inherited(holder, source, container), kept.static)

    def _spread(self, holder: Handle, static: bool = False) -> None:
        """Follow an object literal or class from inside and from outside."""
        is_instance = holder.node.type in CLASSES and not static
        self._add(holder.at(holder.node, INSTANCE) if is_instance else holder)
        for node in uses.selves(holder.source, holder.node, static):
            self._add(holder.at(node))
        if is_instance:
            for node in uses.selves(holder.source, holder.node, static=True):
                self._add(holder.at(node, INSTANCE))

    def _keep_private(self, holder: Handle, kept: uses.Kept) -> None:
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

    def _inherit(self, handle: Handle, subclass: Node) -> None:
        is_instance = handle.starts(INSTANCE)
        holder = handle.after(subclass) if is_instance else handle.at(subclass)
        if not holder.steps or not holder.steps[0].name:
            self._lose(handle)
        elif handle.source.member(subclass, holder.steps[0].text) is not None:
            raise BlockedError("is overridden in a subclass", handle.source, subclass, "the subclass", BY_HAND)
        else:
            self._spread(holder, static=not is_instance)

    def _store(self, handle: Handle, use: uses.Use) -> None:
        """The function may travel as a value only to where the host awaits it."""
        try:
            found = _CallerSearch(self._context, self._importers, self._function, is_stored=True).run(handle, [use])
        except SynchronousError:
            raise
        except BlockedError:
            found = Callers()
        if found.calls or found.maps or not found.is_hosted:
            self._lose(handle, f"is {'returned' if isinstance(use, ReturnedBy) else 'stored'} as a value")
        self._found.is_hosted = True

    def _export(self, handle: Handle, is_commonjs: bool = False) -> None:
        """`handle` has the steps from the module as a whole."""
        module, steps = handle.source, handle.steps
        if (module, steps) in self._exports:
            return
        self._exports[module, steps] = handle.node
        if len(steps) > MAX_STEPS:
            self._lose(handle)
            return
        self._contracts.refuse_synchronous(handle if is_commonjs else handle.after(handle.node))
        if is_commonjs:
            for node in uses.exports_objects(module):
                self._add(handle.at(node))
        try:
            importers = self._importers.of(
                module, handle.node, steps[0].text if steps and steps[0] != DEFAULT else None
            )
        except BlockedError:
            if handle.is_promised:
                return
            raise
        for source, taken in importers:
            whole = handle._replace(source=source, node=taken.node)
            if taken.name is None or (is_commonjs and taken.name == "default" and not whole.starts(DEFAULT)):
                part = whole
            elif whole.starts(member(taken.name)):
                part = whole.after(whole.node)
            else:
                continue
            if taken.node.type == "export_statement":
                named = [member(taken.exported_as)] if taken.exported_as else []
                if named or not (part.starts(DEFAULT) or (steps and source.export(steps[0].text) is not None)):
                    self._export(part.at(taken.node, *named))
            elif taken.node.type == "identifier":
                self._bind(part, taken.node)
                if is_commonjs and taken.name is None and steps:
                    self._bind(part.at(taken.node, DEFAULT), taken.node)
            else:
                self._add(part.at(taken.node, AWAIT) if taken.is_promised else part)
