"""The maps of package.json and tsconfig.json that send one path to another: `exports`, `imports` and `paths`."""

from collections.abc import Callable, Iterator

from lastcall.packs.catalogue import deciding_key
from lastcall.project.environment.reading import Table, strings

_MAX_NESTING = 20

IsActive = Callable[[str], bool]


def exported(exports: object, subpath: str, is_active: IsActive) -> Iterator[str]:
    """Where `exports` sends a subpath such as `.` or `./utils`, best first."""
    if isinstance(exports, dict) and any(key.startswith(".") for key in exports):
        yield from mapped(exports, subpath, is_active)
    elif subpath == ".":
        yield from targets(exports, is_active)


def mapped(entries: Table, name: str, is_active: IsActive) -> Iterator[str]:
    """The targets of the key that fits `name` best."""
    if (key := deciding_key(entries, name)) is not None:
        yield from (_filled(target, key, name) for target in targets(entries[key], is_active))


def aliased(paths: Table, name: str) -> Iterator[str]:
    """Where `paths` or `typesVersions` sends a name, best first."""
    keys = set(paths)
    while (key := deciding_key(keys, name)) is not None:
        keys.remove(key)
        yield from (_filled(target, key, name) for target in strings(paths[key]))


def _filled(target: str, key: str, name: str) -> str:
    """The target, with the part of `name` that the key's star stands for."""
    head, _, tail = key.partition("*")
    return target.replace("*", name.removeprefix(head).removesuffix(tail))


def targets(target: object, is_active: IsActive, depth: int = 0) -> Iterator[str]:
    """The files that one value of an exports map leads to under these conditions, best first."""
    if isinstance(target, str):
        yield target
    elif isinstance(target, list) and depth < _MAX_NESTING:
        for fallback in target:
            yield from targets(fallback, is_active, depth + 1)
    elif isinstance(target, dict) and depth < _MAX_NESTING:
        for condition, inner in target.items():
            if condition == "default" or is_active(condition):
                if inner is None:
                    return
                yield from targets(inner, is_active, depth + 1)
