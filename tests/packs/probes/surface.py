"""Lists the public modules, names and members of a release, each with the keywords that it takes, or null."""

import contextlib
import enum
import importlib
import inspect
import json
import pkgutil
import sys
import sysconfig
import warnings
from pathlib import Path

from host import set_up_django

# Programs and test suites, some of which act when they are imported.
SKIPPED = {"antigravity", "ensurepip", "idlelib", "pydoc_data", "test", "tests", "this", "turtledemo", "migrations"}


def modules(paths, prefix=""):
    for found in pkgutil.iter_modules([str(path) for path in paths]):
        if not found.name.startswith(("_", "xx")) and found.name not in SKIPPED:
            yield prefix + found.name
            if found.ispkg and prefix + found.name != "django.conf.locale":
                yield from modules([Path(found.module_finder.path, found.name)], f"{prefix}{found.name}.")


def keywords(value):
    """The parameters that may be passed by name. None if it takes any, or if that cannot be told."""
    if isinstance(value, enum.EnumMeta) or not (inspect.isclass(value) or inspect.isroutine(value)):
        return None
    try:
        parameters = inspect.signature(value).parameters.values()
    except Exception:
        return None
    if any(each.kind == each.VAR_KEYWORD for each in parameters):
        return None
    names = [each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    return [name for name in names if name not in ("self", "cls") and not name.startswith("_")]


def is_own(module, name, value):
    """Whether the module offers the name, and does not merely import it."""
    if name in getattr(module, "__all__", ()):
        return True
    if inspect.isclass(value) or inspect.isroutine(value):
        return (getattr(value, "__module__", None) or "").lstrip("_") == module.__name__
    return name.isupper() and not hasattr(module, "__all__")


def names_in(module):
    for name in {*dir(module), *getattr(module, "__all__", ())}:
        value = None if name.startswith("_") else getattr(module, name, None)
        if not name.startswith("_") and not inspect.ismodule(value) and is_own(module, name, value):
            yield name, keywords(value)
            for member in list(vars(value)) if inspect.isclass(value) else ():
                if not member.startswith("_"):
                    yield f"{name}.{member}", keywords(getattr(value, member, None))


def main():
    warnings.simplefilter("ignore")
    if set_up_django():
        names = modules(sys.modules["django"].__path__, "django.")
    else:
        library = Path(sysconfig.get_path("stdlib"))
        built_in = [name for name in sys.builtin_module_names if not name.startswith(("_", "xx"))]
        names = [*built_in, "os.path", *modules([library, library / "lib-dynload"])]
    surface = {}
    for name in names:
        surface[name] = None
        # A module for another platform, or one that needs a library that is not here, still exists.
        with contextlib.suppress(Exception):
            module = importlib.import_module(name)
            surface.update({f"{name}#{member}": taken for member, taken in names_in(module)})
    print(json.dumps(surface))


main()
