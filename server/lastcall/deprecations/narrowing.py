"""A rule's conditions on a use: its arguments, their values, and whether it is only a fallback."""

from tree_sitter import Node

from lastcall.deprecations.arguments import chosen_argument, defined_value, find_argument, list_items, matching_value
from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.fallbacks import holds_fallback, is_fallback
from lastcall.packs.rules import Rule
from lastcall.packs.schema import listed
from lastcall.syntax.document import field, parts
from lastcall.syntax.names import Reference
from lastcall.syntax.python.kinds import names_class
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Member
from lastcall.versions import is_older


def narrowed(match: Match) -> Match | None:
    """The match, moved to the argument or value that the rule is about. None if the rule's conditions do not hold."""
    rule = match.rule
    if any(map(match.source.has_text, listed(rule.unless_file_has))):
        return None
    if _is_own_constant(match):
        return None
    if _passes_object(match):
        match = match.but(passes_object=True)
    if rule.used_as and not _is_used_as(match, rule.used_as):
        return None
    if rule.with_key and not _passes_key(match, rule.with_key):
        return None
    if rule.unless_key and not _lacks_keys(match, listed(rule.unless_key)):
        return None
    if rule.lacks_parameter and not _lacks_parameter(match, rule.lacks_parameter):
        return None
    found = _at_value(match)
    if found is None or not concerns_project(match.context, rule):
        return None
    if is_fallback(found):
        return found.but(fallback=True)
    return None if holds_fallback(found) else found


def arguments_may_match(source: Source, reference: Reference, rules: list[Rule]) -> bool:
    """False for a call whose arguments suit none of the rules, which then need not be traced."""
    call = source.call(reference.expression) if all(rule.arg is not None for rule in rules) else None
    if call is None:
        return True
    for rule in rules:
        if argument := chosen_argument(source, call, rule, rule):
            text = source.literal_text(argument.value) if rule.equals and not rule.equals_type else None
            if text is None or text in listed(rule.equals):
                return True
    return False


def concerns_project(context: Context, rule: Rule) -> bool:
    """False if a package supplies what was removed, or if the project is not known to run before `only_before`."""
    project, language = context.project, rule.pack.language
    if any(project.depends_on(package, language) for package in listed(rule.stand_in)):
        return False
    if rule.only_before is None:
        return True
    versions = project.versions(rule.pack)
    in_use = versions.installed or versions.locked or (versions.floor.version if versions.floor else None)
    return in_use is not None and is_older(in_use, rule.only_before, language)


def is_defined_beside(match: Match, name: str) -> bool:
    """Whether the object, class, module or call that holds the matched definition also has this member."""
    source, holder = match.source, match.reference.receiver
    if holder is None:
        return False
    keys = (field(part, "name") for part in parts(holder) if part.type == "keyword_argument")
    named = [*map(source.string, keys), *(entry.keyword for entry in source.entries(holder) or ())]
    return name in named or source.member(holder, name) is not None


def _is_own_constant(match: Match) -> bool:
    """Whether a Python module's constant only has the name of a setting: the module's own functions read it."""
    source, reference = match.source, match.reference
    is_constant = reference.role == "definition" and reference.receiver == source.root and reference.name.isupper()
    return is_constant and source.language == "python" and any(map(source.function_of, source.uses_of(reference.node)))


def _passes_object(match: Match) -> bool:
    """Whether a method is called through its class, with the object as its first argument."""
    source, reference, value = match.source, match.reference, match.context.value
    if source.language != "python" or not (reference.receiver and names_class(source, reference.receiver)):
        return False
    first = match.call.argument(0) if match.call else None
    # A notice counts the positions as they are written.
    if first is None or (isinstance(match.rule.arg, int) and not match.rule.pack.rules):
        return False
    # A class method of a root is called on a subclass. On any other class, the argument tells the two kinds apart.
    if match.symbol.startswith("@") and not value(reference.receiver).definitions:
        return True
    routes = set(value(reference.term).proven)
    return not routes.isdisjoint(value(Member(first.value, reference.name)).proven)


def _at_value(match: Match) -> Match | None:
    rule = match.rule
    if rule.arg is not None:
        argument = chosen_argument(match.source, match.call, rule, rule) if match.call else None
        if argument and not rule.tests_value:
            return match.at(argument.keyword_node or argument.node, argument=argument, name=str(rule.arg))
        candidates = [argument] if argument else []
    elif rule.tests_value:
        argument = defined_value(match.reference) if match.reference.role == "definition" else None
        items = list_items(argument.value) if argument else []
        if rule.each:
            return match if items and all(matching_value(match, rule, item.value) for item in items) else None
        if argument and matching_value(match, rule, argument.value) is not None:
            return match
        candidates = items if rule.equals else []
    else:
        return match
    for candidate in candidates:
        if (shown := matching_value(match, rule, candidate.value)) is not None:
            return match.at(candidate.value, argument=candidate, name=shown)
    return None


def _is_used_as(match: Match, kind: str) -> bool:
    if kind == "call-without-new":
        return match.call is not None and match.call.node.type == "call_expression"
    if kind == "decorator":
        parent = match.reference.expression.parent
        return parent is not None and parent.type == "decorator"
    return kind == _kind_of_use(match)


def _passes_key(match: Match, key: str) -> bool:
    """Whether the call plainly passes the key, in any object literal too, with a value other than false."""
    source, arguments = match.source, match.call.arguments if match.call else []
    given = [*arguments, *(entry for argument in arguments for entry in source.entries(argument.value) or ())]
    return any(each.keyword == key and source.string(each.value).lower() != "false" for each in given)


def _kind_of_use(match: Match) -> str | None:
    reference = match.reference
    if reference.role not in ("member", "name"):
        return None
    if match.call:
        return "call"
    if match.source.is_assigned(reference.expression):
        return "target"
    return "base" if _is_base(reference.expression) else "value"


def _is_base(expression: Node) -> bool:
    parent = expression.parent
    if parent is None:
        return False
    return parent.type in ("extends_clause", "class_heritage") or field(parent.parent, "superclasses") == parent


def _lacks_keys(match: Match, keys: list[str]) -> bool:
    """Whether the code shows that none of the keys is given."""
    source, call = match.source, match.call
    if match.reference.role == "definition":
        return not any(is_defined_beside(match, key) for key in keys)
    if call is None:
        # A function that is only imported or passed on may yet be called with the key. A root's field has no call.
        return match.symbol.startswith("@")
    entries = [entry for argument in call.arguments for entry in source.entries(argument.value) or ()]
    if call.has_unpacked or call.indirect or any(each.unpacked for each in source.keywords(call)):
        return False
    if "*" in keys and len(call.arguments) > len(match.rule.parameters or ()):
        return False
    is_nested = any(entry.keyword in keys for entry in entries)
    return not is_nested and not any(find_argument(source, call, match.rule, key) for key in keys)


def _lacks_parameter(match: Match, name: str) -> bool:
    """A function with enough parameters of other names, or with one that takes the rest, does not lack it."""
    source, member = match.source, match.reference.expression
    declared = field(member, "parameters") or field(field(member, "value"), "parameters")
    if declared is None or source.mentions(declared, [name]):
        return False
    written = [source.string(parameter) for parameter in parts(declared)]
    if any(text.startswith(("*", "...")) for text in written):
        return False
    order = match.rule.parameters or []
    given = sum(text not in ("self", "cls", "/") for text in written)
    return name not in order or given <= order.index(name)
