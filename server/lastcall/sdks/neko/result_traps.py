"""Looks for code that would behave differently with the new `Ok` and `Err`, wherever the results go."""

from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from lastcall.deprecations.context import Context
from lastcall.syntax.document import field, parts
from lastcall.syntax.python.nodes import call_of, last_name
from lastcall.syntax.python.travel import consumers, holders
from lastcall.syntax.source import Source

_MODULES = ("plugin._types.result", "plugin._types")
_GONE = frozenset({"and_then", "code", "message", "or_else", "to_dict", "unwrap_or_else"})
_MAPS = ("map", "map_err")
_TESTS = frozenset(
    {"assert_statement", "boolean_operator", "conditional_expression", "elif_clause", "if_clause", "if_statement"}
    | {"not_operator", "while_statement"}
)
_HARMLESS = ("comparison_operator", "expression_statement", "interpolation", "match_statement")
_HARMLESS_CALLS = frozenset({"isinstance", "print", "repr", "str", "type"})
_MAX_RESULTS = 2000


def traps(context: Context) -> list[str]:
    """The first trap in the way of this file's results. Its three names move together or not at all."""
    return context.once(_first_trap, None)


def _first_trap(context: Context, _: None) -> list[str]:
    search = _TrapSearch(context)
    trap = next(search.traps(), None)
    return [search.worded(*trap)] if trap else []


_Trap = tuple[Source, Node, str]


class _TrapSearch:
    def __init__(self, context: Context) -> None:
        self.context = context
        # Expressions that may hold a result, each with whether that may be an `Err`.
        self.pending: list[tuple[Source, Node, bool]] = []

    @cached_property
    def sources(self) -> list[Source]:
        return list(self.context.project.sources(self.context.pack))

    def worded(self, source: Source, node: Node, why: str) -> str:
        where = "" if source is self.context.source else f" of {source.path.name}"
        return f"On line {source.text.line_of(node.start_byte) + 1}{where}, {why}."

    def traps(self) -> Iterator[_Trap]:
        source = self.context.source
        for name in ("Ok", "Err", "Result"):
            yield from (trap for use in self._uses(name) for trap in self._at_name(source, use, name))
        seen: set[tuple[Source, Node, bool]] = set()
        while self.pending:
            source, result, may_fail = found = self.pending.pop()
            if len(seen) > _MAX_RESULTS:
                yield source, result, "the results go to too many places to follow"
            if found not in seen:
                seen.add(found)
                yield from (t for node in consumers(source, result) for t in self._at_result(source, node, may_fail))

    def _uses(self, name: str) -> Iterator[Node]:
        source = self.context.source
        for reference in source.references(name):
            if any(self.context.evidence(reference.term, f"{module}#{name}") for module in _MODULES):
                yield from source.uses_of(reference.item.local_node) if reference.item else [reference.expression]
                if reference.item and self._is_imported(reference.item.local):
                    yield reference.node

    def _is_imported(self, name: str) -> bool:
        """Whether another file takes the name from this one."""
        for source in (each for each in self.sources if each is not self.context.source):
            for found in source.references(name):
                if found.role != "name" and self.context.resolver.value(source, found.term).via_own_name:
                    return True
        return False

    def _at_name(self, source: Source, use: Node, name: str) -> Iterator[_Trap]:
        may_fail, parent = name != "Ok", use.parent
        assert parent is not None
        outer = parent.parent
        if call := source.call(use):
            self.pending.append((source, call.node, may_fail))
            if may_fail and [(a.position, a.keyword) for a in call.arguments] not in ([(0, None)], [(None, "error")]):
                yield source, use, "`Err` gets more than the error, which is all that the new one takes"
        elif annotation := source.enclosing(use, ("type",)):
            self._from_annotation(source, annotation, may_fail)
        elif outer and outer.type == "class_pattern":
            subject = field(source.enclosing(use, ("match_statement",)), "subject")
            self.pending += [(source, each, may_fail) for each in _same(source, subject)]
            taken = [source.string(pattern) for pattern in parts(outer)[1:]]
            if len(taken) > 1 or any(text.startswith(("code=", "message=")) for text in taken):
                yield source, use, "the pattern takes a field that the new `Err` lacks"
        elif (test := source.enclosing(use, ("call",))) and last_name(source, field(test, "function")) == "isinstance":
            subject = parts(field(test, "arguments"))[0]
            self.pending += [(source, each, may_fail) for each in _same(source, subject)]
        elif may_fail and parent.type not in ("subscript", "generic_type"):
            yield source, use, f"`{name}` is handed on, and its results cannot be followed"

    def _from_annotation(self, source: Source, annotation: Node, may_fail: bool) -> None:
        while outer := source.enclosing(annotation, ("type",)):
            annotation = outer
        owner = annotation.parent
        if owner and owner.type == "function_definition":
            self.pending += [(user, call, may_fail) for user, call in self._callers(source, owner) if call]
        elif owner:
            self.pending += [(source, holder, may_fail) for holder in holders(source, parts(owner)[0])]

    def _at_result(self, source: Source, node: Node, may_fail: bool) -> Iterator[_Trap]:
        parent = node.parent
        assert parent is not None
        given_to = source.string(field(parent.parent, "function")) if parent.type == "argument_list" else ""
        function = source.function_of(node)
        if parent.type == "attribute":
            yield from self._at_member(source, parent, may_fail)
        elif parent.type == "return_statement" and function:
            for user, call in self._callers(source, function):
                if call:
                    self.pending.append((user, call, may_fail))
                elif may_fail:
                    yield source, node, "a result is returned from a function that is handed on, out of sight"
        elif may_fail and (parent.type in _TESTS or given_to == "bool"):
            yield source, node, "a result is tested for truth: the old `Err` was falsy, and the new one is truthy"
        elif may_fail and parent.type not in _HARMLESS and given_to not in _HARMLESS_CALLS:
            yield source, node, "a result goes out of sight. The old `Err` was falsy, and the new one is truthy"

    def _at_member(self, source: Source, member: Node, may_fail: bool) -> Iterator[_Trap]:
        name, call = last_name(source, member), call_of(source, member.parent) if member.parent else None
        if name in _GONE:
            yield source, member, f"`{name}` is used, which the new results lack"
        elif call and source.keywords(call):
            yield source, member, f"`{name}` gets a keyword, whose name may have changed"
        elif may_fail and name == "unwrap" and (source.enclosing(member, ("try_statement",)) or self._catches()):
            yield source, member, "`unwrap()` now raises the error itself, not always a `ResultError`"
        elif call and name in _MAPS:
            self.pending.append((source, call.node, may_fail))

    def _catches(self) -> bool:
        return any(source.has_word("ResultError") for source in self.sources)

    def _callers(self, source: Source, function: Node) -> Iterator[tuple[Source, Node | None]]:
        """Every call in the plugin that may be of this function, and None where it is used without a call."""
        name = source.string(field(function, "name"))
        for user in dict.fromkeys(each for each in (source, *self.sources) if each.has_word(name)):
            for found in user.references(name):
                value = self.context.resolver.value(user, found.term)
                is_it = any(each.node == function for each in value.definitions)
                if not (is_it or (found.role == "member" and value.likely)):
                    continue
                for use in user.uses_of(found.item.local_node) if found.item else [found.expression]:
                    call = user.call(use)
                    if call or is_it:
                        yield user, call.node if call else None


def _same(source: Source, subject: Node | None) -> list[Node]:
    """Every read of the variable that is tested here."""
    return source.uses_of(subject) if subject and subject.type == "identifier" else []
