"""`lastcall pack draft --installed`."""

from argparse import Namespace
from pathlib import Path

from lastcall.drafting.notices import LibraryNotices
from lastcall.drafting.notices_file import NOTICES_FILE, Library, write_pack
from lastcall.drafting.releases import UnpackedRelease
from lastcall.model import LastcallError
from lastcall.project.environment import Environment, Package
from lastcall.project.files import Files
from lastcall.report.markdown import printable
from lastcall.report.words import counted
from lastcall.workspace.summaries import ProjectModules, Summaries

_NOT_PUBLIC = frozenset({"test", "tests", "conftest"})


def run(args: Namespace) -> int:
    here, environment = Path.cwd(), Environment(Files(), args.environment)
    package = environment.installed(here, args.installed, "python")
    package = package or environment.installed(here, args.installed, "typescript")
    if package is None:
        raise LastcallError(f"{args.installed} is not installed for this folder. Name its place with --environment.")
    if package.language == "python":
        importer, specifiers = here / "draft.py", _python_modules(environment, here, package)
        modules = [form for name in specifiers if "." not in name for form in (name, f"{name}.*")]
    else:
        importer, specifiers = here / "draft.ts", _subpaths(package)
        modules = [_imported_as(package), f"{_imported_as(package)}/*"]
    installed = ProjectModules(environment, Summaries(None), package.language, here, {})
    notices = LibraryNotices(installed, importer, package.name)
    entries = notices.entries(specifiers)
    if not entries and not notices.overloaded:
        raise LastcallError(f"No notice was found among the public names of {package.name}.")
    added = write_pack(args.out, Library(package.name, package.version, package.language, modules), entries)
    found = f"{counted(len(entries), 'notice')} in {package.name} {package.version or ''}".rstrip()
    print(printable(f"Wrote {args.out / NOTICES_FILE}: {counted(added, 'new rule')}, from {found}."))
    if notices.overloaded:
        print(printable(f"Left out, since only some overloads are tagged: {', '.join(notices.overloaded)}."))
    return 0


def _python_modules(environment: Environment, folder: Path, package: Package) -> list[str]:
    python = environment.python(folder)
    if python is None:
        return []
    files = [package.root / name for name in python.recorded(package.name)]
    files += (file for source in python.editable_folders(package.name) for file in source.rglob("*.py"))
    files = [file for file in files if file.suffix in (".py", ".pyi")]
    packages = {file.parent for file in files if file.stem == "__init__"}
    # Inside a package, a folder that is none holds data.
    code = (file for file in files if not any(up.parent in packages and up not in packages for up in file.parents))
    names = {python.module_name(file) or "_" for file in code}
    return sorted(name for name in names if all(map(_is_public, name.split("."))))


def _is_public(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_") and name not in _NOT_PUBLIC


def _subpaths(package: Package) -> list[str]:
    return [_imported_as(package) + key[1:] for key in UnpackedRelease(package.root).subpath_keys()]


def _imported_as(package: Package) -> str:
    """`@types/acme__kit` describes `@acme/kit`."""
    name = package.name.removeprefix("@types/")
    return "@" + name.replace("__", "/") if name != package.name and "__" in name else name
