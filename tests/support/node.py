"""Node tools and published OpenClaw releases, fetched once into .cache. No release is ever run."""

import shutil
import subprocess
import tarfile
import tempfile
from functools import cache
from pathlib import Path

from support.project import REPOSITORY

TOOLS = REPOSITORY / "tests" / "node"
RELEASES = REPOSITORY / ".cache" / "openclaw"
NEWEST = "2026.9.6"


def npm(*arguments, cwd):
    return subprocess.run([shutil.which("npm"), *arguments], cwd=cwd, check=True, capture_output=True, text=True).stdout


@cache
def tool(name):
    """The path of `tsc` or `eslint`."""
    if not (TOOLS / "node_modules").is_dir():
        npm("ci", "--ignore-scripts", cwd=TOOLS)
    return TOOLS / "node_modules" / ".bin" / name


def release(version=NEWEST):
    """A folder with that release's package.json and dist."""
    return unpacked(f"openclaw@{version}", RELEASES / version, _is_sdk)


def unpacked(package, folder, is_wanted=bool):
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            archive = npm("pack", "--silent", "--ignore-scripts", package, cwd=scratch).split()[-1]
            with tarfile.open(Path(scratch, archive)) as tar:
                tar.extractall(scratch, filter(is_wanted, tar), filter="data")
            Path(scratch, "package").rename(folder)
    return folder


def _is_sdk(member):
    is_code = member.name.startswith(("package/package.json", "package/dist/"))
    return is_code and not member.name.startswith(("package/dist/extensions/", "package/dist/control-ui/"))
