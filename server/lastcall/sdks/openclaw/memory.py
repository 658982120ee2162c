"""Merges the three memory registrations into one call. A second capability call would replace the first."""

from tree_sitter import Node

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.fallbacks import tests_of_old_name
from lastcall.deprecations.matching import matches_at
from lastcall.model import Place, Withheld
from lastcall.syntax import lists
from lastcall.syntax.document import descendants, field, parts, replacement, span_of
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call
from lastcall.syntax.typescript import layout
from lastcall.syntax.typescript.nodes import FUNCTIONS
from lastcall.text import Edit, insertion

_NEW = "registerMemoryCapability"
_SLOTS = {
    "registerMemoryPromptSection": "promptBuilder",
    "registerMemoryFlushPlan": "flushPlanResolver",
    "registerMemoryRuntime": "runtime",
}
_BUILD_FOLDERS = frozenset({"build", "dist", "out"})
_LINE_WIDTH = 100
_APART = "The plugin registers its memory in different branches or functions. Gather the parts into one call by hand."


def merge_memory_calls(match: Match) -> Draft | Withheld:
    source = match.source
    old, new = _old_calls(match.context), _capability_calls(match.context)
    if elsewhere := _registrations_elsewhere(match):
        return Withheld("Another file registers memory too. Gather the parts into one call by hand.", elsewhere)
    calls = [each.call for each in old if each.call]
    if not old or any(each.fallback or each.item or each.via_own_name for each in old):
        return Withheld("The fix needs each registration to be a direct call on the plugin API.")
    if len({each.name for each in old}) < len(old):
        return Withheld("One part is registered twice.")
    if any(len(call.arguments) != 1 or call.has_unpacked for call in calls):
        return Withheld("A registration does not pass exactly one value.")
    tests = [test for each in old for test in tests_of_old_name(each)]
    if match.call is None and match.reference.node not in tests:
        return Withheld(f"`{match.name}` is not called here but used as a value.")

    draft = Draft(f"Merge into {_NEW}" if len(old) + len(new) > 1 else f"Use {_NEW}")
    if len(old) + len(new) > 1 and (refusal := _judge_distance(source, [*calls, *new], draft)):
        return refusal
    block = statement.parent if (statement := _statement(calls[0])) else None
    if block is None or not (block.type == "program" or (block.parent and block.parent.type in FUNCTIONS)):
        draft.review("The registration is conditional, or its result is used.")
    for test in dict.fromkeys(tests):
        draft.edit(source, replacement(test, _NEW)).review("The call is guarded by a test for the old method.")
    if new:
        return _join(source, old, new, draft) or draft
    _merge(source, old, calls, draft)
    return draft


def _old_calls(context: Context) -> list[Match]:
    references = (reference for name in _SLOTS for reference in context.source.references(name))
    found = (match for reference in references for match in matches_at(context, reference) if match.call)
    return sorted(found, key=lambda match: match.span)


def _capability_calls(context: Context) -> list[Call]:
    source = context.source
    return [call for reference in source.references(_NEW) if (call := source.call(reference.expression))]


def _registrations_elsewhere(match: Match) -> tuple[Place, ...]:
    def is_built(source: Source) -> bool:
        return not _BUILD_FOLDERS.isdisjoint(source.path.parts[-4:-1])

    places = []
    for other in match.context.project.sources(match.context.pack):
        # A build holds a copy of the same calls, not further ones.
        if other.path == match.source.path or is_built(other) != is_built(match.source):
            continue
        if any(map(other.has_word, [_NEW, *_SLOTS])):
            context = match.context.about(other)
            calls = [*(each.call for each in _old_calls(context) if each.call), *_capability_calls(context)]
            places += [Place(other.path, other.text, span_of(call.callee), "Also registered here") for call in calls]
    return tuple(places)


def _statement(call: Call) -> Node | None:
    parent = call.node.parent
    return parent if parent is not None and parent.type == "expression_statement" else None


def _judge_distance(source: Source, calls: list[Call], draft: Draft) -> Withheld | None:
    statements = [statement for call in calls if (statement := _statement(call))]
    block = statements[0].parent if statements else None
    receivers = {source.string(field(call.callee, "object")) for call in calls}
    if len(statements) < len(calls) or len(receivers) > 1 or any(each.parent != block for each in statements):
        return Withheld(_APART)
    siblings = parts(block)
    if block is None or block.type not in ("program", "statement_block"):
        return Withheld(_APART)
    indexes = sorted(map(siblings.index, statements))
    between = [each for each in siblings[indexes[0] : indexes[-1]] if each not in statements]
    exits = (word for each in between for name in ("return", "throw") for word in source.occurrences(name, each))
    if any(source.function_of(word) == source.function_of(block) for word in exits):
        return Withheld(_APART)
    if between:
        draft.review("Other statements stand between the calls, and now run before all of the parts are read.")
    return None


def _members(source: Source, old: list[Match], extra: str) -> list[str]:
    values = {_SLOTS[each.name]: each.call.arguments[0].value for each in old if each.call}
    texts = {key: layout.indented(source, value, extra) for key, value in values.items()}
    return [key if text == key else f"{key}: {text}" for key, text in texts.items()]


def _deletions(source: Source, calls: list[Call]) -> list[Edit]:
    statements = [span_of(statement) for call in calls if (statement := _statement(call))]
    return lists.removing(source.text, [lists.ListItem(span, None) for span in statements], range(len(statements)))


def _merge(source: Source, old: list[Match], calls: list[Call], draft: Draft) -> None:
    """The merged call takes the place of the last one, where every part is already defined."""
    last, name = calls[-1], old[-1].reference.node
    value = last.arguments[0].value
    draft.edit(source, replacement(name, source.string(name).replace(old[-1].name, _NEW)))
    if len(old) == 1:
        key = _SLOTS[old[0].name]
        opening = "{ " if source.string(value) == key else f"{{ {key}: "
        draft.edit(source, insertion(value.start_byte, opening), insertion(value.end_byte, " }"))
        return
    text = layout.object_text(source, [*map(layout.MemberText, _members(source, old, ""))], None)
    head = source.text.indent_at(last.node.start_byte) + source.string(last.callee)
    if len(head) + len(text) > _LINE_WIDTH or any(layout.spans_lines(source, call.node) for call in calls):
        members = _members(source, old, layout.indent_unit(source))
        text = layout.object_text(source, [*map(layout.MemberText, members)], source.text.indent_at(value.start_byte))
    draft.edit(source, replacement(value, text), *_deletions(source, calls[:-1]))
    marks = [
        next((token for token in call.node.children if "?." in (token.type, source.string(token))), None)
        for call in calls
    ]
    # One plain call already needed the method to be there.
    if marks[-1] and not all(marks):
        draft.edit(source, replacement(marks[-1], ""))


def _join(source: Source, old: list[Match], new: list[Call], draft: Draft) -> Withheld | None:
    entries = source.keywords(new[0]) if len(new) == 1 and len(new[0].arguments) == 1 else []
    taken = {entry.keyword for entry in entries}
    if not entries or None in taken or taken & {_SLOTS[each.name] for each in old}:
        return Withheld(f"The plugin already calls `{_NEW}`, with parts that cannot be joined to these.")
    calls = [each.call for each in old if each.call]
    if any(_is_set_later(source, call, new[0]) for call in calls):
        return Withheld(f"A part is defined only after the call of `{_NEW}`. Move that call down first.")
    last = entries[-1].node
    members = _members(source, old, layout.indent_unit(source) if source.text.starts_line(last.start_byte) else "")
    draft.edit(source, *lists.appending(source.text, lists.list_item(last), members, source.line_comment))
    draft.edit(source, *_deletions(source, calls))
    draft.review(f"The parts join the existing call of `{_NEW}`.")
    return None


def _is_set_later(source: Source, call: Call, joined: Call) -> bool:
    names = (node for node in descendants(call.arguments[0].value) if source.reads_variable(node))
    bindings = (binding for name in names if (variable := source.variable(name)) for binding in variable.bindings)
    return any(
        binding.statement and joined.node.end_byte <= binding.node.start_byte < call.node.start_byte
        for binding in bindings
    )
