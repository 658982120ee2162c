"""The maps of package.json and tsconfig.json that send one path to another: `exports`, `imports` and `paths`."""

from collections.abc import Callable, Iterator

from lastcall.project.environment.reading import Table, strings

_MAX_NESTING = 20

IsActive = Callable[[str], bool]


def exported(exports: object, subpath: str, is_active: IsActive) -> Iterator[str]:
    """Where `exports` sends a subpath such as `.` or `./utils`, best first."""
    if isinstance(exports, dict) and any(key.startswith(".") for key in exports):
        yield from mapped(exports, subpath, is_active)
    elif subpath == ".":
        yield from _targets(exports, is_active, 0)


def mapped(entries: Table, name: str, is_active: IsActive) -> Iterator[str]:
    """The targets of the key that fits `name` best."""
    for key, middle in _matching_keys(entries, name)[:1]:
        yield from (target.replace("*", middle) for target in _targets(entries[key], is_active, 0))


def aliased(paths: Table, name: str) -> Iterator[str]:
    """Where `paths` or `typesVersions` sends a name, best first."""
    for key, middle in _matching_keys(paths, name):
        yield from (target.replace("*", middle) for target in strings(paths[key]))


def _matching_keys(entries: Table, name: str) -> list[tuple[str, str]]:
    """Each key that fits, with the text that its star stands for. An exact key wins, then the longest prefix."""
    found = []
    for key in entries:
        head, star, tail = str(key).partition("*")
        if star and len(name) >= len(head) + len(tail) and name.startswith(head) and name.endswith(tail):
            found.append((key, name[len(head) : len(name) - len(tail)]))
    found.sort(key=lambda each: (-each[0].index("*"), -len(each[0])))
    return [(name, ""), *found] if name in entries else found


def _targets(target: object, is_active: IsActive, depth: int) -> Iterator[str]:
    if isinstance(target, str):
        yield target
    elif isinstance(target, list) and depth < _MAX_NESTING:
        for fallback in target:
            yield from _targets(fallback, is_active, depth + 1)
    elif isinstance(target, dict) and depth < _MAX_NESTING:
        for condition, inner in target.items():
            if condition == "default" or is_active(condition):
                if inner is None:
                    return
                yield from _targets(inner, is_active, depth + 1)
