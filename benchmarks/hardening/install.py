"""Lays out a published package as a project with its dependencies installed. No install script or build runs."""

import json
import shutil
import subprocess
import sys

from support.node import npm, unpacked


def install_pypi(package, folder, code, extras):
    def uv(*arguments):
        subprocess.run(["uv", "--quiet", *arguments], cwd=folder, check=True)

    folder.mkdir()
    uv("venv", "--no-project", "--python", sys.executable)
    uv("pip", "install", "--python", ".venv", "--only-binary", ":all:", package, *extras)
    [installed] = folder.glob(f".venv/lib/*/site-packages/{code}")
    shutil.copytree(installed, folder / code)
    uv("pip", "uninstall", "--python", ".venv", package.partition("==")[0])


def install_npm(package, folder, code, extras):
    manifest = unpacked(package, folder) / "package.json"
    declared = json.loads(manifest.read_text("utf-8"))
    # The tools that built it are not needed, and some exist only in its own repository.
    declared.pop("devDependencies", None)
    manifest.write_text(json.dumps(declared, indent=2), "utf-8")
    (folder / "npm-shrinkwrap.json").unlink(missing_ok=True)
    npm("install", "--ignore-scripts", "--no-audit", "--no-fund", "--force", "@types/node@22", *extras, cwd=folder)


INSTALLERS = {"pypi": install_pypi, "npm": install_npm}
