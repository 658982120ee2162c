"""The parts of a model that pydantic 2 declares in another way: its fields, its Config and its validators."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.narrowing import concerns_project
from lastcall.fixes.changes import declared_change
from lastcall.fixes.changes.renames import bring_in
from lastcall.fixes.changes.values import dropping
from lastcall.model import Withheld
from lastcall.packs.symbols import root_route
from lastcall.syntax.document import descendants, field, parts, replacement
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call
from lastcall.text import Edit, insertion

_LITERAL_TYPES = {"string": "str", "integer": "int", "float": "float", "true": "bool", "false": "bool"}


def implicit_default(match: Match) -> Iterator[Match]:
    source = match.source
    for name, assignment in _assignments(match):
        annotation, call = field(assignment, "type"), _field_call(match, assignment)
        lacks_default = not _has_default(call) if call else field(assignment, "right") is None
        if annotation and lacks_default and _admits_none(source, parts(annotation)[0]):
            yield match.at(name, name=source.string(name))


def default_to_none(match: Match) -> Draft:
    assignment, draft = _statement_at(match), Draft("Give the default None")
    call = _field_call(match, assignment)
    if call is None:
        return draft.edit(match.source, insertion(assignment.end_byte, " = None"))
    if call.arguments:
        return draft.edit(match.source, insertion(call.arguments[0].node.start_byte, "default=None, "))
    return draft.edit(match.source, insertion(call.node.end_byte - 1, "default=None"))


def unannotated_field(match: Match) -> Iterator[Match]:
    for name, assignment in _assignments(match):
        value, call = field(assignment, "right"), _field_call(match, assignment)
        is_data = value is not None and value.type in (*_LITERAL_TYPES, "dictionary", "list", "none", "set", "tuple")
        # The rule about `const` gives its field a type.
        if field(assignment, "type") is None and (is_data or (call and not call.argument("const"))):
            yield match.at(name, name=match.source.string(name))


def annotate_field(match: Match) -> Draft | Withheld:
    assignment = _statement_at(match)
    call = _field_call(match, assignment)
    default = _default(call) if call else field(assignment, "right")
    if default is None or default.type not in _LITERAL_TYPES or match.source.string(default).startswith(("b'", 'b"')):
        return Withheld("The default does not show the field's type.")
    return Draft("Annotate the field").edit(
        match.source, insertion(match.span.end, f": {_LITERAL_TYPES[default.type]}")
    )


def const_to_literal(match: Match) -> Draft | Withheld:
    source, call, const = match.source, match.call, match.argument
    assignment, default = (call.node.parent, _default(call)) if call else (None, None)
    name = field(assignment, "left")
    if not (const and name and default) or default.type not in _LITERAL_TYPES or default.type == "float":
        return Withheld("The fix needs a field whose default is written out as a string, an integer or a boolean.")
    draft = Draft("Declare the field as a Literal")
    literal = f"{bring_in(source, 'typing', 'Literal', name, draft, None)}[{source.string(default)}]"
    end = (field(assignment, "type") or name).end_byte
    return draft.edit(source, Edit(name.end_byte, end, f": {literal}"), *dropping(source, const))


def model_config(match: Match) -> Iterator[Match]:
    """Takes the place of the library's own warning, which is found on the model's first base."""
    bases = parts(field(match.reference.receiver, "superclasses"))
    base = match.source.reference(field(bases[0], "attribute") or bases[0]) if bases else None
    if match.reference.expression.type == "class_definition":
        yield match.but(code=base or match.code)


def config_to_dict(match: Match) -> Draft | Withheld:
    """Keeps each option on its line, with its comments. Other rules rename the options."""
    source, config = match.source, _statement_at(match)
    options = [_option(statement) for statement in parts(field(config, "body"))]
    pairs = [option for option in options if option]
    if field(config, "superclasses") or not pairs or None in options:
        return Withheld("The fix needs a Config with no base, and only plain assignments.")
    if any(source.uses_of(key) for key, _ in pairs) or re.search(r"\.Config\b", str(source.text)):
        return Withheld("Other code refers to the class or to one of its options.")
    model = config.parent.parent if config.parent else None
    is_settings = model and match.context.resolver.holder(source, model).evidence(root_route("settings"))
    module, name = ("pydantic_settings", "SettingsConfigDict") if is_settings else ("pydantic", "ConfigDict")
    draft = Draft("Use model_config").edit(source, *(Edit(key.end_byte, value.start_byte, "=") for key, value in pairs))
    opening = f"model_config = {bring_in(source, module, name, config, draft, None)}("
    first, last = pairs[0][0].start_byte, pairs[-1][1].end_byte
    if len(pairs) == 1 and "#" not in source.text[config.start_byte, first]:
        return draft.edit(source, Edit(config.start_byte, first, opening), insertion(last, ")"))
    colon = next(child for child in config.children if child.type == ":")
    draft.edit(source, Edit(config.start_byte, colon.end_byte, opening))
    draft.edit(source, *(insertion(value.end_byte, ",") for _, value in pairs[:-1]))
    end = source.text.line_around(last).end
    return draft.edit(source, Edit(last, end, f",{source.text[last, end]}{_new_line(source, config)})"))


def _option(statement: Node) -> tuple[Node, Node] | None:
    """The name and value of a statement that can become a keyword argument."""
    assignment = next(iter(parts(statement)), None)
    key, value = field(assignment, "left"), field(assignment, "right")
    if key is None or value is None or key.type != "identifier" or value.type in ("assignment", "expression_list"):
        return None
    return key, value


def _new_line(source: Source, like: Node) -> str:
    """A line break, and the indentation of the node."""
    return source.text.newline + source.text.indent_at(like.start_byte)


def field_validator(match: Match) -> Draft | Withheld:
    """Also marks the function as a class method, and reads its `values` from `info.data`."""
    source, call = match.source, match.call
    decorator = call.node.parent if call else None
    function = field(decorator.parent, "definition") if decorator else None
    if call is None or decorator is None or function is None:
        return Withheld("The fix is offered where the validator decorates a method.")
    for option in call.arguments:
        is_computed = option.keyword == "pre" and option.value.type not in ("true", "false")
        if is_computed or option.keyword in ("always", "each_item", "whole"):
            return Withheld(f"This `{option.keyword}` has no counterpart on `field_validator`.")
    further = parts(field(function, "parameters"))[2:]
    names = [parts(each)[0] if parts(each) else each for each in further]
    if names and ([*map(source.string, names)] != ["values"] or source.mentions(function, ["info"])):
        return Withheld("Take `info` in place of the further parameters. It has `data`, `config` and `field_name`.")
    draft = declared_change(match)
    if isinstance(draft, Withheld):
        return draft
    if names:
        draft.edit(source, replacement(further[0], "info"))
        draft.edit(source, *(replacement(use, "info.data") for use in source.uses_of(names[0])))
    if not any(source.string(each) == "@classmethod" for each in parts(decorator.parent)):
        draft.edit(source, insertion(function.start_byte, f"@classmethod{_new_line(source, function)}"))
    return draft


def _assignments(match: Match) -> Iterator[tuple[Node, Node]]:
    """Each public name that the body of a model assigns or annotates, with its statement."""
    source = match.source
    if not concerns_project(match.context, match.rule):
        return
    for model in (node for node in descendants(source.root) if node.type == "class_definition"):
        if match.context.resolver.holder(source, model).evidence(root_route("model")) != "proven":
            continue
        for assignment in (part for statement in parts(field(model, "body")) for part in parts(statement)):
            name = field(assignment, "left") if assignment.type == "assignment" else None
            if name and name.type == "identifier" and not source.string(name).startswith(("_", "model_config")):
                yield name, assignment


def _statement_at(match: Match) -> Node:
    name = match.source.node_at(match.span)
    return name.parent or name


def _field_call(match: Match, assignment: Node) -> Call | None:
    callee = field(field(assignment, "right"), "function")
    return match.source.call(callee) if callee and match.context.evidence(callee, "@field") else None


def _default(call: Call) -> Node | None:
    given = call.argument(0) or call.argument("default")
    return given.value if given else None


def _has_default(call: Call) -> bool:
    return bool(call.has_unpacked or _default(call) or call.argument("default_factory"))


def _admits_none(source: Source, annotation: Node) -> bool:
    """Whether pydantic 1 gave a field of this type the default None."""
    if annotation.type in ("binary_operator", "union_type", "type"):
        return any(_admits_none(source, option) for option in parts(annotation))
    head, _, inside = source.string(annotation).strip("\"'").partition("[")
    name = head.rpartition(".")[2]
    return name in ("Any", "None", "Optional") or (name == "Union" and inside.replace(" ", "").endswith(",None]"))
