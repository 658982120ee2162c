"""Which of a file's imports lead to libraries that are not there to be read."""

import re
import sys
from collections.abc import Collection, Iterator
from functools import cache, partial
from pathlib import Path

from lastcall.model import Language, Unchecked
from lastcall.project.environment.dependencies import package_key
from lastcall.project.environment.environment import Environment
from lastcall.project.environment.node_modules import split_specifier
from lastcall.project.facts import Unread
from lastcall.syntax.source import Source

# An import that is not indented is under no `try` and no test of the platform.
_PLAIN_IMPORT = re.compile(
    rb"^(?:\xef\xbb\xbf)?(?:from +(\w+)[\w.]* +import\b|import +(\w+)(?=[\w.]*(?: as | *[,;#\r\n]|\Z)))", re.MULTILINE
)
# The interpreter that runs Lastcall lacks those that came after it, or went before it.
_IN_OTHER_PYTHONS = """
    __main__ _typeshed aifc annotationlib asynchat asyncore audioop binhex cgi cgitb chunk compression crypt distutils
    dummy_threading formatter imghdr imp lib2to3 macpath mailcap msilib nis nntplib ossaudiodev parser pipes profiling
    smtpd sndhdr spwd sunau symbol telnetlib test uu xdrlib
"""
_STANDARD = sys.stdlib_module_names.union(_IN_OTHER_PYTHONS.split())


def unchecked_imports(environment: Environment, source: Source, covered: Collection[str] = ()) -> Iterator[Unchecked]:
    """One for each imported library that is not installed, or one for all if there is no environment.

    `covered` are the modules that a host supplies, and that its pack knows without an install. No file is parsed.
    """
    folder, language = source.path.parent, source.language
    names = sorted(set(_uninstalled(environment, source, covered)))
    if names and (cause := environment.missing(folder, language)):
        root = environment.project_root(folder)
        yield Unchecked("environment", str(root), f"The libraries of {root.name} were not checked: {cause}.")
        return
    for name in names:
        yield Unchecked("dependency", name, f"{name} is imported and not installed, so its code was not read.")


def _uninstalled(environment: Environment, source: Source, covered: Collection[str]) -> Iterator[str]:
    path, language, plain_imports = source.path, source.language, cache(partial(_plain_imports, source))
    for specifier in source.specifiers:
        name = _package_of(specifier, language)
        if name is None or any(re.match(rf"{re.escape(module)}([./]|$)", specifier) for module in covered):
            continue
        # A Python package may be installed without the module that is asked for: that is a finding, not a gap.
        module = name if language == "python" else specifier
        if _is_installed(environment, path, name, language):
            continue
        if environment.module(path, module, language) is not Unread.PACKAGE:
            continue
        # A distribution's name need not be its module's, so an undeclared Python import counts too.
        if environment.depends_on(path.parent, name, language) or name in plain_imports():
            yield package_key(name, language)


def _package_of(specifier: str, language: Language) -> str | None:
    """The npm package or top-level Python module that a specifier starts with. None for the standard library."""
    if language == "python":
        top = specifier.partition(".")[0]
        return top if top and top not in _STANDARD else None
    split = split_specifier(specifier)
    return split[0] if split else None


def _is_installed(environment: Environment, importer: Path, name: str, language: Language) -> bool:
    if language == "python":
        python = environment.python(importer.parent)
        return python is not None and python.module([name]) is not None
    return environment.installed(importer.parent, name, language) is not None


def _plain_imports(source: Source) -> set[str]:
    if source.language != "python":
        return set()
    return {(origin or name).decode() for origin, name in _PLAIN_IMPORT.findall(source.text.data)}
