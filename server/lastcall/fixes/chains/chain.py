"""Makes a function async, awaits its calls, and repeats for the functions around those: all of it, or nothing."""

from collections import defaultdict, deque
from typing import NamedTuple

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.write_order import Function
from lastcall.fixes.chains.blockers import BY_HAND, READ_FIRST, BlockedError, SynchronousError
from lastcall.fixes.chains.callbacks import must_stay_synchronous
from lastcall.fixes.chains.callers import callers_of
from lastcall.fixes.chains.importers import ImporterSearch
from lastcall.fixes.chains.promises import Promising, expects_promise, promising, side_effect, takes_for_promise
from lastcall.interruptions import checkpoint
from lastcall.model import Place, Withheld
from lastcall.packs.symbols import last_name
from lastcall.syntax.document import span_of
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call
from lastcall.syntax.typescript import awaits, effects, functions, loading
from lastcall.syntax.typescript.awaits import Awaited
from lastcall.text import Edit, Span, insertion

MAX_FUNCTIONS = 200


class ChainLink(NamedTuple):
    """A function that gains an `await`, because it calls the one `below`."""

    source: Source
    function: Node
    below: "ChainLink | None"

    @property
    def name(self) -> str:
        name = functions.own_name(self.function)
        line = self.source.text.line_of(self.function.start_byte) + 1
        return f"`{self.source.string(name)[:60]}`" if name else f"the function on line {line}"

    @property
    def trail(self) -> list["ChainLink"]:
        return [*(self.below.trail if self.below else []), self]

    @property
    def place(self) -> Place:
        return _located(self.source, functions.own_name(self.function) or self.function, self.name)


class _RefusedError(Exception):
    def __init__(self, reason: str, places: list[Place]) -> None:
        super().__init__(reason)
        self.places = places


def carry_await(match: Match, draft: Draft) -> Withheld | None:
    """Add to `draft` whatever lets the code at `match` await. A refusal leaves `draft` as it was."""
    try:
        chain = _Chain(match).drafted()
    except _RefusedError as refusal:
        start = Place(match.source.path, match.source.text, match.span, f"`{match.name}`")
        return Withheld(str(refusal), (start, *refusal.places))
    if draft.conflicts(chain):
        return Withheld(f"The call and one of its callers start at the same place. {BY_HAND}")
    draft.absorb(chain)
    return None


class _Chain:
    def __init__(self, match: Match) -> None:
        self._match = match
        self._context = match.context
        self._draft = Draft("")
        self._links: dict[Node, ChainLink] = {}
        self._pending: deque[ChainLink] = deque()
        self._awaited: dict[tuple[Source, Node | None], dict[Node, Awaited]] = defaultdict(dict)
        # Calls that are known to give no promise before the fix.
        self._plain_calls = {match.call.node} if match.call else set()

    def drafted(self) -> Draft:
        self._reach(self._match.source, self._match.reference.node, None)
        while self._pending:
            checkpoint()
            link = self._pending.popleft()
            try:
                self._make_async(link)
            except BlockedError as blocker:
                raise _refusal(link, blocker) from None
        for (source, function), calls in self._awaited.items():
            edits = awaits.awaiting_all(source, calls.values())
            self._note_owner(source, function, edits)
            if any("?" in edit.text for edit in edits):
                self._draft.review(awaits.SPLIT_CHAIN)
            # Before any `async` at the same place, as in `function () {}()`.
            self._draft.of(source).edits[:0] = edits
        if self._links:
            self._draft.review("Other work can now run while the functions that become async are waiting.")
        return self._draft

    def _reach(self, source: Source, node: Node, below: ChainLink | None) -> None:
        """`node` gains an `await`."""
        function, kind = source.function_of(node), awaits.forbidding_await(source, node)
        if kind is None and function is None:
            package = self._context.project.manifest(self._context.pack, loading.PACKAGE_FILE)
            kind = None if loading.is_module(source, package) else "a file that is no ES module, outside any function"
        if kind is not None:
            places = [*(link.place for link in below.trail), _located(source, node, kind)] if below else []
            subject = _capitalised(below.name) if below else f"`{self._match.name}`"
            raise _RefusedError(f"{subject} is called in {kind}, where `await` is not allowed. {READ_FIRST}", places)
        if function is None:
            self._draft.review("A module gains a top-level `await`, which not every loader accepts.")
            return
        link = ChainLink(source, function, below)
        if consequence := must_stay_synchronous(self._context.about(source), function):
            raise _refusal(link, SynchronousError(consequence, source, function))
        if not source.is_async(function) and function not in self._links:
            self._links[function] = link
            self._pending.append(link)

    def _make_async(self, link: ChainLink) -> None:
        source, function, context = link.source, link.function, self._context
        why = functions.obstacle(source, function)
        if why or len(self._links) > MAX_FUNCTIONS:
            raise BlockedError(why or f"is one of over {MAX_FUNCTIONS} functions to change", source, function, "")
        edits = functions.making_async(source, function)
        self._draft.edit(source, *edits)
        self._note_owner(source, function, edits)
        self._draft.made_async.add((source.path, function.start_byte))
        promises = promising(context.resolver, source, function, self._plain_calls)
        if promises == "always":
            self._draft.review(f"{_capitalised(link.name)} returns a promise already, so its callers are left alone.")
            return
        callers = callers_of(context, ImporterSearch(context.index, context.project), source, function)
        for where, result in callers.result_types:
            self._draft.edit(where, insertion(result.start_byte, "Awaited<"), insertion(result.end_byte, ">"))
        if promises == "perhaps" and any(takes_for_promise(*caller) for caller in callers.calls):
            promises = "sometimes"
        for where, call in callers.calls:
            if not expects_promise(context.resolver, where, call, promises):
                self._await(where, Awaited(call), link)
                if promises == "perhaps" and effects.is_let_go(call.node):
                    self._draft.review(f"If {link.name} returned a promise before, its callers now wait for that.")
        for where, call in callers.maps:
            self._check_map(where, call, link, promises)
            if effects.gatherer(where, call.node) != "all":
                self._await(where, Awaited(call, gathered=True), link)

    def _await(self, source: Source, awaited: Awaited, below: ChainLink) -> None:
        if source.is_broken(span_of(awaited.call.node)):
            raise BlockedError("is called in code that does not parse", source, awaited.call.node, "called", "")
        self._reach(source, awaited.call.node, below)
        function = source.function_of(awaited.call.node)
        self._awaited[source, function][awaited.call.node] = awaited
        self._draft.order.callers[_key(below.source, below.function)].add(_key(source, function))
        if hazard := awaits.hazard(source, awaited.call):
            self._draft.review(hazard)

    def _note_owner(self, source: Source, function: Node | None, edits: list[Edit]) -> None:
        self._draft.order.owners |= {(source.path, edit): _key(source, function) for edit in edits}

    def _check_map(self, source: Source, call: Call, link: ChainLink, promises: Promising) -> None:
        """`Promise.all` needs a plain array, and starts every run of the callback before the first has ended."""
        receiver, _ = effects.method_of(source, call)
        resolver = self._context.resolver
        value = resolver.value(source, receiver or call.node)
        is_other = value.definitions or value.shapes or (value.proven and not self._context.index.owns(value.proven[0]))
        if receiver is None or is_other or awaits.is_optional(call.node) or not effects.may_be_array(source, receiver):
            raise BlockedError("is the callback of a `map` that may not give an array", source, call.node, "`map`")
        is_gathered = effects.gatherer(source, call.node)
        if promises == "sometimes" or is_gathered not in (None, "all") or source.variable(call.node, "Promise"):
            raise BlockedError("is the callback of a `map` whose promises are handled", source, call.node, "`map`")
        run = [(each.source, each.function) for each in link.trail]
        writes = [last_name(symbol) for symbol in self._context.pack.spec.writes]
        written = ((s, node) for s, f in run for name in writes for node in s.occurrences(name, f))
        if effect := next(written, None) or side_effect(resolver, run):
            why = "is the callback of `map` and has a side effect, which `Promise.all` would put in another order"
            raise BlockedError(why, *effect, "the side effect", "Turn the `map` into a `for...of` loop.")


def _key(source: Source, function: Node | None) -> Function:
    return source.path, function.start_byte if function else -1


def _refusal(link: ChainLink, blocker: BlockedError) -> _RefusedError:
    places = [each.place for each in link.trail]
    if blocker.node != link.function:
        places.append(_located(blocker.source, blocker.node, blocker.label))
    return _RefusedError(f"{_capitalised(link.name)} {blocker.why.rstrip('.')}. {blocker.advice}".strip(), places)


def _located(source: Source, node: Node, label: str) -> Place:
    end = min(node.end_byte, source.text.line_around(node.start_byte).end)
    return Place(source.path, source.text, Span(node.start_byte, end), label)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
