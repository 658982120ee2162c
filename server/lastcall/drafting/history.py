"""Compares releases: when each export came and went, and which export of the newest is the same thing."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from lastcall.deprecations.sentences import last_day_in
from lastcall.drafting.members_file import MemberRules
from lastcall.drafting.releases import Subpath, SubpathExport, UnpackedRelease
from lastcall.model import LastcallError
from lastcall.packs.catalogue import CatalogueFile, CatalogueModule, Group

# A subpath and a name.
_Key = tuple[str, str]


@dataclass
class _Life:
    """An export's last unbroken run of releases."""

    first: int
    last: int
    export: SubpathExport
    # What was the same thing in its last release, itself included.
    twins: list[_Key]
    # The last release of this run in which it was a value.
    last_value: int | None


def catalogue_of(
    releases: Sequence[UnpackedRelease],
    on_read: Callable[[UnpackedRelease], None] = lambda _: None,
    members: MemberRules | None = None,
) -> CatalogueFile:
    """`members` is shown each release too, so that none is read twice."""
    releases = _in_order(releases)
    lives: dict[_Key, _Life] = {}
    last_seen: dict[str, tuple[int, Subpath]] = {}
    for index, release in enumerate(releases):
        subpaths = release.subpaths()
        _extend(lives, index, subpaths)
        last_seen |= {key: (index, subpath) for key, subpath in subpaths.items()}
        if members:
            members.read(release, subpaths)
        on_read(release)
    versions, newest = [release.version for release in releases], len(releases) - 1
    typed = {key for key, (index, subpath) in last_seen.items() if index == newest and subpath.is_typed}
    package = releases[-1].name
    groups = _groups(lives, versions, package, typed)
    modules = {
        package + key[1:]: CatalogueModule(
            removed_in=versions[index + 1] if index < newest else None,
            private=index == newest and bool(typed) and key not in typed,
            exports=groups[key],
        )
        for key, (index, _) in sorted(last_seen.items())
    }
    return CatalogueFile(format=1, package=package, releases=versions, modules=modules)


def _in_order(releases: Sequence[UnpackedRelease]) -> list[UnpackedRelease]:
    if len(names := sorted({release.name for release in releases})) > 1:
        raise LastcallError(f"The releases are of different packages: {', '.join(names)}.")
    return sorted({release.order: release for release in releases}.values(), key=lambda release: release.order)


def _extend(lives: dict[_Key, _Life], index: int, subpaths: dict[str, Subpath]) -> None:
    twins: dict[Hashable, list[_Key]] = defaultdict(list)
    for key, subpath in subpaths.items():
        for name, export in subpath.exports.items():
            earlier = lives.get((key, name))
            earlier = earlier if earlier and earlier.last == index - 1 else None
            last_value = index if export.is_value else earlier.last_value if earlier else None
            is_new = earlier is None or export.is_value > earlier.export.is_value
            same = twins[_identity(export)]
            same.append((key, name))
            lives[key, name] = _Life(
                earlier.first if earlier and not is_new else index, index, export, same, last_value
            )
    # Where not all exports can be read, a name that is out of sight may still be there.
    for (key, name), life in lives.items():
        now = subpaths.get(key) if life.last == index - 1 else None
        if now and not (now.has_all_values if life.export.is_value else now.has_all_types):
            life.last, life.twins = index, [(key, name)]


def _identity(export: SubpathExport) -> Hashable:
    """Within one release. A bundler repeats the declaration of a type, but not the code of a value."""
    return export.compiled[:2] if export.compiled else _declaration(export)


def _declaration(export: SubpathExport) -> Hashable:
    declared = export.declared
    return declared and (declared.digest or declared[:2])


def _successor(key: _Key, lives: dict[_Key, _Life], live: dict[_Key, _Life], named: list[_Key]) -> _Key | None:
    """A live export that is the same thing, with an unchanged declaration."""
    life = lives[key]
    if key in live:
        return key
    declaration = _declaration(life.export)
    stayed = [twin for twin in life.twins if twin in live and live[twin].first <= life.last]
    came_later = [other for other in named if live[other].first > life.last]
    for other in sorted([*stayed, *came_later], key=lambda other: (other[1] != key[1], other)):
        export = live[other].export
        # A type that was exported twice stays one type, however it grows afterwards.
        is_same_type = other in stayed and not life.export.is_value
        if is_same_type or (
            export.is_value == life.export.is_value and declaration and _declaration(export) == declaration
        ):
            return other
    return None


def _groups(lives: dict[_Key, _Life], versions: list[str], package: str, typed: set[str]) -> dict[str, list[Group]]:
    live = {key: life for key, life in lives.items() if life.last == len(versions) - 1}
    by_name = defaultdict(list)
    for key in live:
        by_name[key[1]].append(key)
    groups: dict[tuple[str, ...], Group] = {}
    for key, life in sorted(lives.items()):
        (subpath, name), declared = key, life.export.declared
        group = Group(since=versions[life.first]) if key in live else Group(removed_in=versions[life.last + 1])
        if key in live and life.last_value is not None and not life.export.is_value:
            group.value_removed_in = versions[life.last_value + 1]
        if successor := _successor(key, lives, live, by_name[name]):
            # The oldest stands for all, so that a new release changes few lines.
            chief = min(live[successor].twins, key=lambda twin: (twin[0] not in typed, live[twin].first, twin))
            if chief != key:
                group.same_as = package + chief[0][1:] + ("" if chief[1] == name else f"#{chief[1]}")
        if declared and declared.deprecated is not None:
            group.deprecated, group.removed_after = declared.deprecated, last_day_in(declared.deprecated)
        rank = f"{life.first:05}" if key in live else f"~{life.last:05}"
        group = groups.setdefault((subpath, rank, group.same_as or "", repr(group)), group)
        (group.values if life.export.is_value else group.types).append(name)
    by_subpath = defaultdict(list)
    for (subpath, *_), group in sorted(groups.items(), key=lambda pair: pair[0]):
        by_subpath[subpath].append(group)
    return by_subpath
