"""Rewrites a use from a template: `$0` and `$name` are a call's arguments, `$receiver` what it is called on."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from tree_sitter import Node

from lastcall.deprecations.arguments import find_argument
from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.fallbacks import tests_of_old_name
from lastcall.deprecations.matching import matches_at
from lastcall.fixes.changes.renames import bring_in, import_at_head
from lastcall.fixes.changes.uses import at_every_use
from lastcall.model import Withheld
from lastcall.packs.schema import Names, listed
from lastcall.packs.templates import ANY_VALUE, PLACEHOLDER, REST, as_code, imported_names, own_name
from lastcall.syntax import snippets
from lastcall.syntax.document import replacement
from lastcall.syntax.python.kinds import is_super, object_of_super
from lastcall.syntax.source import Source
from lastcall.syntax.terms import ParameterOf

_NEW_METHOD = re.compile(r"\$receiver\.(\w+)\(")
# What follows one of these may run later, or never.
_DEFERS = re.compile(r"\b(?:and|or|if|for|lambda)\b|&&|\|\||\?|=>")
_STRING = re.compile(r"\"[^\"]*\"|'[^']*'")
_STANDS_ALONE = frozenset(
    {"argument_list", "arguments", "assignment", "expression_statement", "keyword_argument", "pair"}
    | {"array", "export_statement", "parenthesized_expression", "return_statement", "variable_declarator"}
    | {"if_statement", "elif_clause", "while_statement", "list", "tuple", "default_parameter"}
)

# The code that each placeholder stands for. Only `$*` has none or several.
Values = Mapping[str, Sequence[Node]]


def from_template(match: Match, templates: Names) -> Draft | Withheld:
    """Uses the first of the templates that takes exactly the arguments of this use."""
    reference, call = match.reference, match.call
    if reference.role == "import":
        return at_every_use(match, lambda use: from_template(use, templates))
    if reference.role not in ("member", "name") or match.via_own_name or (call and call.indirect):
        return Withheld(f"The fix is offered where `{match.name}` is used directly.")
    for template in listed(templates):
        if (found := _values(match, template)) is not None:
            values = _on_the_object(match, template, found)
            return values if isinstance(values, Withheld) else _rewritten(match, template, values)
    if call and call.has_unpacked:
        return Withheld("The call unpacks arguments that cannot be seen here.")
    return Withheld("This use does not have the arguments that the rule's rewrite expects.")


def replace_by_builtin(match: Match, name: str) -> Draft | Withheld:
    """A rename to a name that needs no import."""
    reference = match.reference
    if reference.role == "import":
        return at_every_use(match, lambda use: replace_by_builtin(use, name))
    if match.via_own_name or match.source.is_assigned(reference.expression):
        return Withheld(f"The fix is offered where `{match.name}` is used directly.")
    if match.source.variable(reference.node, name):
        return Withheld(f"The rewrite uses `{name}`, which means something else here.")
    draft = Draft(f"Use {name}").edit(match.source, replacement(reference.expression, name))
    _drop_old_name(match, draft)
    return draft


def filled(match: Match, code: str, values: Values, at: Node, draft: Draft) -> str:
    """A pack's code as it is written at `at`: with its imports brought in, and its placeholders replaced."""
    source = match.source
    for symbol in listed(match.rule.imports):
        module, _, name = symbol.partition("#")
        if _variable(name).search(code):
            code = _variable(name).sub(bring_in(source, module, name, at, draft, match.item), code)
    if not values.get(REST, True):
        code = re.sub(r",\s*\$\*|\$\*\s*,\s*", "", code, count=1)

    def text_of(placeholder: re.Match[str]) -> str:
        if placeholder[1] not in values:
            return placeholder[0]
        nodes = values[placeholder[1]]
        before, after = code[: placeholder.start()].rstrip()[-1:], code[placeholder.end() :].lstrip()[:1]
        text = ", ".join(map(source.string, nodes))
        is_whole_item = before in "([{,=:" and after in ")]},"
        if (
            placeholder[1] == REST
            or is_whole_item
            or source.is_primary(nodes[0])
            or (text.isdecimal() and after != ".")
        ):
            return text
        return f"({text})"

    return PLACEHOLDER.sub(text_of, code)


def _values(match: Match, template: str) -> Values | None:
    """In the order in which the old code runs them. None if the template does not fit this use."""
    rule, reference, call = match.rule, match.reference, match.call
    wanted = set(PLACEHOLDER.findall(template))
    values: dict[str, list[Node]] = {}
    if reference.receiver and "receiver" in wanted:
        values["receiver"] = [reference.receiver]
    if call is None:
        is_for_calls = rule.parameters is not None or ("(" in template and not wanted)
        fits = wanted == set(values) and (rule.used_as in ("value", "decorator") or not is_for_calls)
        return values if fits and not match.source.is_assigned(reference.expression) else None
    for name in wanted - {REST, *values}:
        argument = find_argument(match.source, call, rule, int(name) if name.isdecimal() else name)
        if argument and argument in call.arguments:
            values[name] = [argument.value]
        elif root := _root_in_scope(match, name):
            values[name] = [root]
        else:
            return None
    rest = [argument.node for argument in call.arguments if [argument.value] not in values.values()]
    if REST in wanted:
        values[REST] = rest
    elif rest:
        return None
    return dict(sorted(values.items(), key=lambda item: item[1][0].start_byte if item[1] else call.node.end_byte))


def _root_in_scope(match: Match, name: str) -> Node | None:
    """The parameter that is named after one of the pack's roots, such as the `request` of a view."""
    is_root = name in match.rule.pack.spec.roots and name not in (match.rule.parameters or ())
    variable = match.source.variable(match.reference.node, name) if is_root else None
    return variable.bindings[0].node if variable and isinstance(variable.bindings[0].term, ParameterOf) else None


def _on_the_object(match: Match, template: str, values: Values) -> Values | Withheld:
    """The values with the object itself as `$receiver`, where the code has `super()` or the object's class."""
    source, receiver = match.source, match.reference.receiver
    methods = len(_NEW_METHOD.findall(template))
    if match.passes_object:
        call = source.call(match.reference.expression)
        itself = call.arguments[0].value if call and "receiver" in values else None
    elif receiver and is_super(source, receiver) and methods < template.count("$receiver"):
        itself = object_of_super(source, receiver)
    else:
        return values
    if itself is None or methods:
        return Withheld(f"`{match.name}` is called through a class, and the rewrite needs the object.")
    return {**values, "receiver": [itself]}


def _rewritten(match: Match, template: str, values: Values) -> Draft | Withheld:
    source, reference = match.source, match.reference
    whole = match.call.node if match.call else reference.expression
    parent = whole.parent.type if whole.parent else ""
    is_expression = snippets.is_expression(source.language, as_code(template))
    if snippets.free_names(source.language, as_code(template)) is None:
        return Withheld("The rule's template does not parse.")
    if not is_expression and parent != "expression_statement":
        return Withheld("The rewrite is a statement, and here the result is used.")
    imported = imported_names(match.rule.imports)
    for name in snippets.free_names(source.language, as_code(template)) or ():
        if name in imported or name == ANY_VALUE:
            continue
        if name == own_name(match.symbol) and not snippets.is_global(source.language, name):
            template = _variable(name).sub("$callee", template)
            values = {"callee": [reference.expression], **values}
        elif (variable := source.variable(whole, name)) and not (
            match.item and variable.bindings[0].item == match.item
        ):
            return Withheld(f"The rewrite uses `{name}`, which means something else here.")

    draft = Draft(f"Rewrite {match.name}")
    _follow_tests(match, template, draft)
    _record_evaluation(template, values, draft)
    if not values.keys() & {"receiver", "callee"}:
        _drop_old_name(match, draft)
    if reference.receiver and "?." in source.text[reference.receiver.end_byte, reference.node.start_byte]:
        if template.startswith("$receiver."):
            template = template.replace(".", "?.", 1)
        else:
            draft.review("The old code did nothing when the object was missing.")

    text = filled(match, template, values, whole, draft)
    stands_alone = parent in _STANDS_ALONE and not (parent == "expression_statement" and _is_block(source, text))
    if is_expression and not stands_alone and not snippets.is_primary(source.language, text):
        text = f"({text})"
    separator = source.expression_writer.separator(whole, whole.start_byte, text)
    return draft.edit(source, replacement(whole, separator + text))


def _is_block(source: Source, code: str) -> bool:
    """Whether JavaScript would read the expression as a block or a declaration, at the start of a statement."""
    return source.language == "typescript" and re.match(r"\{|(?:async )?function\b|class\b", code) is not None


def _drop_old_name(match: Match, draft: Draft) -> None:
    """The import that the old name came through goes with its last use."""
    source, reference = match.source, match.reference
    if reference.receiver:
        draft.dropped.append(reference.receiver)
    item = match.item or import_at_head(source, reference.expression)
    if item and item.statement.module:
        start = reference.expression.start_byte
        draft.of(source).dropped_uses += [
            (item, use) for use in source.uses_of(item.local_node) if use.start_byte == start
        ]


def _follow_tests(match: Match, template: str, draft: Draft) -> None:
    """A condition that asks for the old method asks for the new one instead."""
    source, method = match.source, _NEW_METHOD.match(template)
    for test in tests_of_old_name(match):
        tested = source.reference(test)
        if method and tested and any(other.rule is match.rule for other in matches_at(match.context, tested)):
            draft.edit(source, replacement(test, method[1]))


def _record_evaluation(template: str, values: Values, draft: Draft) -> None:
    """Tells the draft which expressions now run twice, in another order, or perhaps not at all."""
    template = _STRING.sub("''", template) if "$" not in "".join(_STRING.findall(template)) else template
    counts = Counter(PLACEHOLDER.findall(template))
    for name, count in counts.items():
        if count > 1:
            draft.repeated += values[name]
    if [name for name in counts if values[name]] != [name for name in values if values[name]]:
        draft.reordered += [node for nodes in values.values() for node in nodes]
    if deferring := _DEFERS.search(template):
        start = 0 if deferring[0] in ("if", "for") else deferring.end()
        draft.dropped += [node for name in PLACEHOLDER.findall(template, start) for node in values[name]]


def _variable(name: str) -> re.Pattern[str]:
    """The name as a variable: not a member, a placeholder, a keyword or the start of a string."""
    return re.compile(rf"(?<![\w$.\"']){re.escape(name)}\b(?!=[^=])")
