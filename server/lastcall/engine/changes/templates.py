"""Rewrites a call from a template: `$0` and `$name` are its arguments, `$receiver` what it is called on."""

import re
from collections import Counter

from tree_sitter import Node

from lastcall.engine.changes.renames import bring_in
from lastcall.engine.changes.uses import at_every_use
from lastcall.engine.context import Match
from lastcall.engine.drafts import Draft
from lastcall.engine.fallbacks import tests_of_old_name
from lastcall.engine.matching import matches_at
from lastcall.languages.document import descendants, parts, replacement
from lastcall.languages.source import Source
from lastcall.model import Withheld
from lastcall.packs.schema import listed
from lastcall.text import Text

_PLACEHOLDER = re.compile(r"\$(\w+)")
_NEW_METHOD = re.compile(r"\$receiver\.(\w+)\(")
_STANDS_ALONE = frozenset(
    {"argument_list", "arguments", "assignment", "expression_statement", "keyword_argument", "pair"}
    | {"array", "export_statement", "parenthesized_expression", "return_statement", "variable_declarator"}
)


def from_template(match: Match, template: str) -> Draft | Withheld:
    source, reference, call = match.source, match.reference, match.call
    if reference.role == "import":
        return at_every_use(match, lambda use: from_template(use, template))
    if reference.role not in ("member", "name") or match.relayed or (call and call.indirect):
        return Withheld(f"The fix is offered where `{match.name}` is used directly.")
    if call and call.has_unpacked:
        return Withheld("The call unpacks arguments that cannot be seen here.")
    values = {str(a.keyword or a.position): a.value for a in call.arguments} if call else {}
    wanted = _PLACEHOLDER.findall(template)
    if reference.receiver and "receiver" in wanted:
        values = {"receiver": reference.receiver} | values
    whole = call.node if call else reference.expression
    if set(wanted) != set(values) or source.is_assigned(whole) or (call is None and "(" in template and not wanted):
        return Withheld("This use does not have the arguments that the rule's rewrite expects.")

    if refusal := _unfit(match, template, whole):
        return refusal

    draft = Draft(f"Rewrite {match.name}")
    for test in tests_of_old_name(match):
        draft.review(f"A condition around this use tests for `{match.name}`.")
        method, tested = _NEW_METHOD.match(template), source.reference(test)
        if not (method and tested and any(other.rule is match.rule for other in matches_at(match.context, tested))):
            return Withheld(f"A condition around this use tests for `{match.name}`, and would have to change too.")
        draft.edit(source, replacement(test, method[1]))
    draft.repeated += [values[name] for name, count in Counter(wanted).items() if count > 1]
    draft.reordered += values.values() if list(dict.fromkeys(wanted)) != list(values) else []
    draft.dropped += [reference.receiver] if reference.receiver and "receiver" not in wanted else []
    for symbol in listed(match.rule.imports):
        module, _, name = symbol.partition("#")
        local = bring_in(source, module, name, whole, draft, match.item)
        template = re.sub(rf"(?<![\w$.]){re.escape(name)}\b", local, template)
    if match.item and match.item.statement.module and not re.search(rf"(?<![\w$.]){match.item.local}\b", template):
        draft.of(source).released.append((match.item, reference.node))

    def filled(placeholder: re.Match[str]) -> str:
        node = values[placeholder[1]]
        before, after = (
            template[: placeholder.start()].rstrip()[-1:],
            template[placeholder.end() :].lstrip()[:1],
        )
        is_whole_item = template == placeholder[0] or (before and after and before in "([{,=:" and after in ")]},")
        text = source.string(node)
        return text if is_whole_item or source.is_primary(node) else f"({text})"

    text = _PLACEHOLDER.sub(filled, template)
    if whole.parent is not None and whole.parent.type not in _STANDS_ALONE and not _is_primary(match, text):
        text = f"({text})"
    return draft.edit(
        source, replacement(whole, source.expression_writer.separator(whole, whole.start_byte, text) + text)
    )


def _unfit(match: Match, template: str, at: Node) -> Withheld | None:
    """A name that the template neither imports nor takes from the old import must mean the global one."""
    snippet = _parsed(match, _PLACEHOLDER.sub("(0)", template))
    if snippet.root.has_error:
        return Withheld("The rule's template does not parse.")
    known = {symbol.partition("#")[2] for symbol in listed(match.rule.imports)}
    for node in descendants(snippet.root):
        name = snippet.string(node)
        if node.type == "identifier" and name not in known and snippet.reads_variable(node):
            variable = None if snippet.variable(node) else match.source.variable(at, name)
            if variable and not (match.item and any(each.item == match.item for each in variable.bindings)):
                return Withheld(f"The rewrite uses `{name}`, which means something else here.")
    return None


def _parsed(match: Match, expression: str) -> Source:
    return type(match.source)(match.source.path, Text.of(f"({expression})"))


def _is_primary(match: Match, text: str) -> bool:
    snippet = _parsed(match, text)
    node: Node = snippet.root
    for _ in ("statement", "parentheses", "expression"):
        node = next(iter(parts(node)), node)
    return snippet.is_primary(node)
