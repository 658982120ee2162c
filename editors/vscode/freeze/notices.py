"""Prints the licence of everything that PyInstaller has put into the server. Its argument is the build folder."""

import ast
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

LICENCE_NAMES = ("authors", "copying", "licen", "notice")


def bundled_files(build: Path) -> set[Path]:
    modules = ast.literal_eval((build / "PYZ-00.toc").read_text("utf-8"))[-1]
    others = ast.literal_eval((build / "COLLECT-00.toc").read_text("utf-8"))[-1]
    return {Path(source) for _, source, _ in [*modules, *others] if Path(source).is_absolute()}


def notices(build: Path) -> Iterator[tuple[str, list[Path]]]:
    files = bundled_files(build)
    python = [Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt")]
    yield f"Python {sysconfig.get_python_version()}", [path for path in python if path.exists()][:1]
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        own = {Path(str(file.locate())) for file in package.files or ()}
        # The program itself is PyInstaller's bootloader.
        if package.name != "lastcall" and (own & files or package.name == "pyinstaller"):
            texts = (path for path in own if path.name.lower().startswith(LICENCE_NAMES))
            yield f"{package.name} {package.version}", sorted(p for p in texts if p.suffix not in (".py", ".pyc"))
        files -= own
    for path in sorted(files):
        if not (path.is_relative_to(sys.base_prefix) or path.is_relative_to(build)):
            yield path.name, system_licence(path)


def system_licence(library: Path) -> list[Path]:
    """Only Debian and its relatives keep it in a known place."""
    if not shutil.which("dpkg-query"):
        return []
    owners = subprocess.run(["dpkg-query", "--search", f"*/{library.name}"], capture_output=True, text=True).stdout
    path = Path("/usr/share/doc", owners.partition(":")[0], "copyright")
    return [path] if path.exists() else []


def main() -> None:
    for name, paths in notices(Path(sys.argv[1])):
        if not paths:
            print(f"No licence was found for {name}. Add it before you pass the package on.", file=sys.stderr)
        texts = [path.read_bytes().strip() for path in paths]
        sys.stdout.buffer.write(b"\n\n".join([f"======== {name}".encode(), *texts, b""]))


if __name__ == "__main__":
    main()
