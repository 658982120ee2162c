"""What the host, a declared type or a base class expects of a function that is to become async."""

from tree_sitter import Node

from lastcall.deprecations.context import Context
from lastcall.fixes.chains.blockers import BY_HAND, BlockedError, SynchronousError
from lastcall.fixes.chains.callbacks import consequence_in, depends_on_first_argument, is_awaited_callback
from lastcall.fixes.chains.handles import AWAIT, MAX_STEPS, Handle, Steps
from lastcall.routes import INSTANCE, RESULT, Step, parameter
from lastcall.semantic.values import Value, both
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Passed
from lastcall.syntax.typescript import uses


class Contracts:
    def __init__(self, context: Context, function: Node) -> None:
        self._pack = context.pack
        self._resolver = context.resolver
        self._function = function
        # Whether the host has been seen to await the function somewhere.
        self.is_hosted = False

    def describes(self, value: Value) -> bool:
        return any(each.node == self._function for each in value.definitions + value.shapes)

    def _stepped(self, value: Value, steps: Steps) -> Value:
        for step in steps:
            if step not in (AWAIT, INSTANCE):
                value = self._resolver.step(value, step)
        return value

    def refuse_synchronous(self, handle: Handle, destination: Value | None = None) -> None:
        destination = destination or self._resolver.destination(handle.source, handle.node)
        if consequence := consequence_in(self._pack, self._stepped(destination, handle.steps)):
            raise SynchronousError(consequence, handle.source, handle.node)

    def awaits(self, handle: Handle, destination: Value) -> bool:
        """Whether the host awaits the function in one of these places. Raises if it must not be async there."""
        self.refuse_synchronous(handle, destination)
        is_hosted = is_awaited_callback(self._pack, self._stepped(destination, handle.steps))
        self.is_hosted |= is_hosted
        return is_hosted

    def typed(self, handle: Handle, declared: Node | None) -> Handle:
        """A declared type has to allow a promise, or to follow the function's own."""
        source = handle.source
        if declared is None or source.string(declared).lstrip(": ") in ("any", "unknown", "const"):
            return handle
        value = self._resolver.value(source, declared)
        if self.awaits(handle, value):
            return handle._replace(is_promised=True)
        for step in handle.steps:
            if step.kind in ("member", "element"):
                value = self._resolver.member(value, step.text)
            elif step == RESULT:
                typed = (*value.definitions, *value.shapes)
                value = both([self._resolver.value(each.source, each.source.returns(each.node)) for each in typed])
        if not handle.is_promised and not self.describes(value):
            raise BlockedError("has its type declared elsewhere", source, declared, "declared", BY_HAND)
        return handle

    def destination_of(self, handle: Handle, passed: Passed, callee: Value) -> Value:
        resolver, callees = self._resolver, [callee]
        if depends_on_first_argument(self._pack, callee):
            literal = resolver.literal(handle.source, passed.call.arguments[0].value)
            if literal is None:
                why = (
                    "is registered under a name that is only known when the plugin runs, and may have to be synchronous"
                )
                raise BlockedError(why, handle.source, passed.call.node, "registered", BY_HAND)
            callees.append(resolver.step(callee, Step("key", literal.source.literal_text(literal.node) or "")))
        return both([resolver.step(each, parameter(passed.argument.position)) for each in callees])

    def inherited(self, holder: Handle, source: Source, definition: Node, depth: int = 0) -> Handle:
        """A base class may declare the member, and call it."""
        name = holder.steps[0].text
        for node in uses.supertypes(source, definition):
            value = self._resolver.value(source, node)
            if self.awaits(holder, value):
                return holder._replace(is_promised=True)
            own = value.definitions + value.shapes
            if not own or depth > MAX_STEPS or any(each.source.mentions(each.node, [name]) for each in own):
                why = f"{'has' if own else 'may have'} its type declared elsewhere, in `{source.string(node)[:40]}`"
                raise BlockedError(why, source, node, "declared", BY_HAND)
            for each in own:
                holder = self.inherited(holder, each.source, each.node, depth + 1)
        return holder
