"""Puts a file's uses of libraries to each provider. It reads libraries, so it never runs on a keystroke."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import partial

from lastcall.deprecations.matching import aliases_of, origin_of
from lastcall.deprecations.notice import Notice
from lastcall.deprecations.notices.known import KnownUses, LibraryUse
from lastcall.deprecations.notices.pack_rules import InstalledRules
from lastcall.deprecations.notices.uses import FileUses, ResolvedUse
from lastcall.deprecations.reader import Reader
from lastcall.deprecations.recorded.anchors import RecordedWarning
from lastcall.deprecations.recorded.uses import recorded_uses
from lastcall.deprecations.releases.guards import is_guarded
from lastcall.model import Unchecked
from lastcall.packs.ruleset import PackIndex
from lastcall.semantic.spread import Spread
from lastcall.syntax.deprecation_words import says_deprecated
from lastcall.syntax.names import Reference
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Exported, Held

Provided = LibraryUse | Unchecked
Provider = Callable[[FileUses, Reader], Iterable[Provided]]


def deprecated_uses(
    source: Source,
    reader: Reader,
    indexes: Sequence[PackIndex],
    to_libraries: Set[str],
    recorded: Sequence[RecordedWarning],
) -> KnownUses:
    """`to_libraries` are those of the file's imports that may lead to an installed library.

    Where two providers give one rule at one place, the analysis keeps the first.
    """
    providers: list[Provider] = [
        partial(_named_by_packs, indexes),
        partial(_broken, to_libraries),
        _announced,
        partial(recorded_uses, recorded),
    ]
    uses = FileUses(source)
    provided = [each for provider in providers for each in provider(uses, reader)]
    unchecked = tuple(each for each in provided if isinstance(each, Unchecked))
    return KnownUses(source.text, [each for each in provided if isinstance(each, LibraryUse)], unchecked)


def _named_by_packs(indexes: Sequence[PackIndex], uses: FileUses, reader: Reader) -> Iterator[LibraryUse]:
    """Uses of what a pack names that only the installed library can show."""
    source = uses.source
    # A language's own library is not among the installed ones.
    for index in (each for each in indexes if not each.pack.is_runtime):
        for name in sorted(source.words_among(index.by_name.keys())):
            rules = InstalledRules(reader, source.path, index, name)
            if not rules.targets:
                continue
            for reference in source.references(name):
                for rule, symbol in (met for route in uses.routes(reference) for met in rules.met_by(route)):
                    if bool(rule.defines) == (reference.role == "definition"):
                        yield uses.found(reference, symbol, rule)


def _broken(to_libraries: Set[str], uses: FileUses, reader: Reader) -> Iterator[Provided]:
    """Uses that fail in the installed release or in the target, or that only the target warns of."""
    source = uses.source
    if not to_libraries:
        return
    gone_names = set()
    modules = [each for each in uses.imports if each.reference.name in to_libraries]
    for reference, alternatives in [*_reached(uses, to_libraries), *modules]:
        try:
            verdicts = [reader.breaks(source.path, use) for use in alternatives]
        except RecursionError:
            yield _too_deep(source, reference)
            continue
        if not verdicts or not all(verdicts):
            continue
        for notice in verdicts[0]:
            if notice.is_broken and is_guarded(source, reference, notice):
                continue
            if not notice.is_broken and source.expects_deprecation(reference.node):
                continue
            if notice.is_broken and reference.role == "import" and reference.item:
                gone_names.add(reference.item.statement)
            # A module that is gone is reported on its imported names, which can be moved one by one.
            if not (notice.is_broken and reference.statement in gone_names and notice.name == reference.name):
                yield uses.noticed(reference, alternatives[0], notice)


def _reached(uses: FileUses, specifiers: Set[str]) -> Iterator[ResolvedUse]:
    """Every imported name and member that has a route from these imports, and perhaps some others."""
    source = uses.source
    statements = [each for each in source.all_imports() if each.module in specifiers]
    for reference in Spread(source, uses.resolver).references(statements):
        if reference.role != "name" or origin_of(source, reference)[0] or _constructs_own_class(uses, reference):
            yield from uses.at(reference)


def _constructs_own_class(uses: FileUses, reference: Reference) -> bool:
    """Such a call may run a constructor that the class inherits from a library."""
    callee = uses.resolver.value(uses.source, reference.term) if uses.source.call(reference.expression) else None
    return callee is not None and any(each.kind == "class" for each in callee.definitions)


def _announced(uses: FileUses, reader: Reader) -> Iterator[Provided]:
    """Uses that the installed release, or the project's own code, warns of or has tagged."""
    source = uses.source
    # An empty specifier is the file itself.
    may_have_own = source.language == "python" or says_deprecated(source.text.data)
    specifiers = sorted(source.specifiers | {""} if may_have_own else source.specifiers)
    names = reader.noticed_names(source.path, specifiers, source.words, source.text.data)
    if not names:
        return
    for module in uses.imports:
        if source.language == "python" and not names.isdisjoint(module.reference.name.split(".")):
            yield from _notices(uses, reader, module)
    pending = [reference for name in sorted(names) for reference in source.references(name)]
    if "default" in names:
        items = (item for statement in source.top_imports for item in statement.items if item.name is None)
        pending += (alias for item in items for alias in aliases_of(source, source.item_reference(item)))
    seen = set()
    for reference in pending:
        if reference.node in seen:
            continue
        seen.add(reference.node)
        found = [each for resolved in uses.at(reference) for each in _notices(uses, reader, resolved)]
        yield from found
        # A variable is reported where it is filled, unless only its calls are deprecated.
        if reference.role == "import":
            pending += aliases_of(source, reference)
        elif reference.role != "definition" and not found:
            pending += (alias for alias in aliases_of(source, reference) if source.call(alias.expression))


def _notices(uses: FileUses, reader: Reader, resolved: ResolvedUse) -> list[Provided]:
    """Those of the first alternative that has any."""
    source, reference = uses.source, resolved.reference
    for use in resolved.alternatives:
        try:
            notices = () if use.action == "override" else reader.notices(source.path, use)
        except RecursionError:
            return [_too_deep(source, reference)]
        if notices and not source.expects_deprecation(reference.node) and not _publishes(source, reference, notices[0]):
            return [uses.noticed(reference, use, notice) for notice in notices]
    return []


def _too_deep(source: Source, reference: Reference) -> Unchecked:
    message = f"`{reference.name}` in {source.path.name} was not checked: its library's code nests too deeply."
    return Unchecked("library", str(source.path), message)


def _publishes(source: Source, reference: Reference, notice: Notice) -> bool:
    """A project that deprecates a name of its own must go on exporting it."""
    if not notice.is_own or reference.role == "module":
        return False
    if reference.role == "import":
        return reference.item is not None and reference.item.statement.form == "export"
    flows = source.flows(reference.expression)
    flows += [outer for flow in flows if isinstance(flow, Held) for outer in source.flows(flow.container)]
    return any(isinstance(flow, Exported) for flow in flows)
