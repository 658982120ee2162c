"""What the pack says of the places where the SDK takes a function."""

from tree_sitter import Node

from lastcall.deprecations.context import Context
from lastcall.packs.rules import Pack
from lastcall.semantic.values import Value


def is_awaited_callback(pack: Pack, destination: Value) -> bool:
    return any(destination.evidence(pack.route(symbol)) for symbol in pack.spec.callbacks.awaited)


def consequence_in(pack: Pack, destination: Value) -> str | None:
    """What goes wrong if a function in one of these places returns a promise."""
    consequences = pack.spec.callbacks.synchronous.items()
    return next((why for symbol, why in consequences if destination.evidence(pack.route(symbol))), None)


def must_stay_synchronous(context: Context, function: Node) -> str | None:
    """What goes wrong if this function returns a promise, if the pack says that it must not."""
    return consequence_in(context.pack, context.resolver.destination(context.source, function))


def depends_on_first_argument(pack: Pack, callee: Value) -> bool:
    """Whether some first argument, such as the name of a hook, makes this call's callback synchronous."""
    symbols = (symbol.partition("[") for symbol in pack.spec.callbacks.synchronous)
    return any(bracket and callee.evidence(pack.route(symbol)) for symbol, bracket, _ in symbols)
