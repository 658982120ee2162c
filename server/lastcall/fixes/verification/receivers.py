"""The new code reaches the same method as the old, whichever of the project's classes the object has."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes.renames import head_of
from lastcall.fixes.verification.members import (
    CLASSES,
    declaring,
    definitions_in,
    is_member_of_class,
    new_members,
    removes_name,
    where,
)
from lastcall.model import Withheld
from lastcall.routes import member
from lastcall.semantic import users
from lastcall.semantic.values import Definition, Value
from lastcall.syntax.document import field, parts
from lastcall.syntax.python.kinds import is_super, names_class
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call, ParameterOf
from lastcall.text import encode


class _ClassMember(NamedTuple):
    """A definition in one of the project's classes, with what that class and its subclasses derive from."""

    place: str
    start: int
    # The project's classes, each as its file and its first byte.
    lineage: set[tuple[Path, int]]
    library_bases: list[Value]


def recursion(match: Match, draft: Draft) -> Withheld | None:
    """Refuses a fix that makes a method call itself."""
    source, reference = match.source, match.reference
    if reference.role != "member" or source.string(reference.receiver) not in ("self", "cls", "this"):
        return None
    around = (outer for outer in source.ancestors(reference.node) if outer.type in source.function_types)
    for name in {source.string(field(function, "name")) for function in around} & new_members(match, draft):
        return Withheld(f"The fix would make `{name}` call itself.")
    return None


def overrides(match: Match, draft: Draft) -> Withheld | None:
    """Asks for review if a class of the project overrides the old or the new member. Refuses to bypass an override."""
    source, reference, context = match.source, match.reference, match.context
    receiver = reference.receiver
    if receiver is None or not is_member_of_class(match):
        return None
    names = sorted(new_members(match, draft))
    is_through_class = source.language == "python" and names_class(source, receiver)
    if is_through_class and match.argument and not match.argument.keyword and not match.passes_object:
        draft.review(f"`{reference.name}` is called through its class, so its first argument may be the object.")
    if reference.role == "definition":
        classes = [Definition(source, receiver, "class")] if receiver.type in CLASSES else []
        names = [reference.name, *names] if classes and names else []
    elif is_super(source, receiver) or match.passes_object:
        # The call names its method, so no override of that one takes part.
        classes = [Definition(source, outer, "class") for outer in source.ancestors(receiver) if outer.type in CLASSES]
    else:
        classes = [found for found in context.value(receiver).definitions if found.kind == "class"]
        names.insert(0, reference.name)
    for name in names:
        place = next(_overrides_of(match, name, classes), None)
        if place and name == reference.name and reference.role == "member" and removes_name(match, draft):
            return Withheld(f"{place} overrides `{name}`, and the new code would not reach that.")
        if place:
            draft.review(f"{place} defines `{name}` in a related class, so the new code may do something else.")
    return None


def other_callers(match: Match) -> Iterator[str]:
    """A reason if the object is a parameter that was traced by its nearest calls, and a further file passes another."""
    context, source, receiver = match.context, match.source, match.reference.receiver
    variable = source.variable(head_of(receiver)) if receiver and match.reference.role == "member" else None
    binding = variable.bindings[0] if variable else None
    if binding is None or binding.annotation or not isinstance(parameter := binding.term, ParameterOf):
        return
    held = context.value(parameter)
    for other, call in context.once(_calls_elsewhere, parameter.function):
        argument = call.argument(parameter.name)
        if argument is None and parameter.position is not None:
            argument = call.argument(parameter.position)
        given = context.resolver.value(other, argument.value) if argument else held
        if not ({*given.proven, *given.definitions} & {*held.proven, *held.definitions}):
            yield f"{where(other, call.node)} may pass another kind of object for `{parameter.name}`."
            return


def _calls_elsewhere(context: Context, node: Node) -> list[tuple[Source, Call]]:
    source = context.source
    function = Definition(source, node, "function")
    name = source.string(field(users.called_as(function).node, "name") or field(node.parent, "name"))
    files = context.project.sources_with(source.language, name) if name else ()
    return list(users.calls(context.resolver.value, [each for each in files if each.path != source.path], function))


def _overrides_of(match: Match, name: str, classes: list[Definition]) -> Iterator[str]:
    """Where a class that the object may have defines the name."""
    context, reference = match.context, match.reference
    routes, language = set(context.value(reference.term).proven), match.source.language
    known = {(each.source.path, each.node.start_byte) for each in classes}
    if not (routes or classes):
        return
    for path in context.project.paths_with(language, name, "class", declaring(name, language)):
        if name not in context.ask(path, _words_of_classes, None):
            continue
        for found in context.ask(path, _class_members, name):
            # With no class of the project in sight, any will do that derives from the library's.
            inherited = (context.resolver.step(base, member(reference.name)).proven for base in found.library_bases)
            is_related = known & found.lineage if classes else any(map(routes.intersection, inherited))
            if is_related and (path, found.start) != (match.source.path, reference.node.start_byte):
                yield found.place


def _words_of_classes(context: Context, _: None) -> set[str]:
    """All that a class in the file may define. A large file is parsed once for this, and not once for each name."""
    source, words = context.source, set()
    for keyword in source.occurrences("class"):
        for statement in parts(field(keyword.parent, "body")):
            body = field(field(statement, "definition") or statement, "body")
            words.update(
                re.findall(
                    r"[\w$]+", source.text[statement.start_byte, body.start_byte if body else statement.end_byte]
                )
            )
    return words


def _class_members(context: Context, name: str) -> list[_ClassMember]:
    source, resolver, found = context.source, context.resolver, []
    for defined in definitions_in(source, name):
        if defined.receiver and defined.receiver.type in CLASSES:
            family = _with_subclasses(context, Definition(source, defined.receiver, "class"))
            lineage = {(base.source.path, base.node.start_byte) for each in family for base in resolver.lineage(each)}
            bases = [Value(base.proven) for each in family for base in resolver.inherited(each)]
            found.append(_ClassMember(where(source, defined.node), defined.node.start_byte, lineage, bases))
    return found


def _with_subclasses(context: Context, base: Definition) -> list[Definition]:
    """A mixin has a part in each class that it is mixed into."""
    family = [base]
    for each in family:
        heirs = users.subclasses(context.resolver.value, _deriving_files(context, each), each)
        family += [heir for heir in heirs if heir not in family]
    return family


def _deriving_files(context: Context, base: Definition) -> list[Source]:
    name = base.source.string(field(base.node, "name"))
    listed = re.compile(rb"\bclass\b[^:{]*[(,.\s]%b\b" % re.escape(encode(name)))
    found = context.project.sources_with(base.source.language, name, listed) if name else ()
    return list(dict.fromkeys([base.source, *found]))
