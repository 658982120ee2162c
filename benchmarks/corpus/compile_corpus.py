"""Counts tsc's errors in the corpus against the newest release, before and after `fix --review --target`.

A dead import has the type `any`, which hides the plugin's own type errors. So the imports are mended first, and what
shows then is counted apart. Lists each error about an import that this step adds, and any that the other fixes add.

Takes the folder of the unpacked corpus and works on copies.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from support import node

ERROR = re.compile(r"^(\S.*?)\((\d+),\d+\): error (TS\d+): (.*)", re.MULTILINE)
OPTIONS = {
    "allowImportingTsExtensions": True,
    "module": "esnext",
    "moduleResolution": "bundler",
    "noEmit": True,
    "noImplicitAny": False,
    "noUnusedLocals": True,
    "preserveSymlinks": True,
    "skipLibCheck": True,
    "strict": True,
    "target": "es2023",
    "typeRoots": [str(node.TOOLS / "node_modules/@types")],
    "types": ["node"],
}
UNUSED = ("TS6133", "TS6192", "TS6196", "TS6198")
# The plugins' other dependencies are not installed.
MISSING_DEPENDENCY = re.compile(r"Cannot find module '(?!openclaw)")


class Error(NamedTuple):
    path: str
    line: int
    code: str
    message: str


def errors_in(folder):
    """Compiles all plugins as one program, since reading the SDK's declarations takes most of the time."""
    # A plugin's own declarations could stand in for the SDK and hide its errors.
    config = {"compilerOptions": OPTIONS, "include": ["**/*.ts"], "exclude": ["**/*.d.ts"]}
    (folder / "tsconfig.json").write_text(json.dumps(config))
    output = subprocess.run([node.tool("tsc")], cwd=folder, capture_output=True, text=True).stdout
    errors = (Error(path, int(line), code, message) for path, line, code, message in ERROR.findall(output))
    return [error for error in errors if not MISSING_DEPENDENCY.match(error.message)]


def added(before, after):
    """Lines move, so errors are compared by file, code and text."""
    known = Counter(error._replace(line=0) for error in before)
    for error in after:
        known[error._replace(line=0)] -= 1
        if known[error._replace(line=0)] < 0:
            yield error


def errors_after_fix(copies, plugins, *options):
    fix = ["fix", "--review", "--exit-zero", "--offline", "--target", f"openclaw={node.NEWEST}", *options]
    for name in plugins:
        subprocess.run([sys.executable, "-m", "lastcall", *fix], cwd=copies / name, capture_output=True, check=True)
    return errors_in(copies)


def is_about_import(error):
    return error.code in ("TS2305", "TS2307", "TS2459", "TS2614", "TS2724", "TS7016")


def is_newly_unused(error, corpus):
    """The compiler is silent on an unused name in a dead import, so the original text must show that it was used."""
    name = re.match(r"'(\w+)'", error.message)
    was_unused = name and len(re.findall(rf"\b{name[1]}\b", (corpus / error.path).read_text("utf-8"))) == 1
    return error.code in UNUSED and not was_unused


def is_typescript(plugin):
    own = (path for path in plugin.rglob("*.ts") if "node_modules" not in path.relative_to(plugin).parts)
    return any(not path.name.endswith(".d.ts") for path in own)


def main(corpus, scratch):
    plugins = [path.name for path in sorted(corpus.glob("oc-*")) if is_typescript(path)]
    copies = scratch / "plugins"
    for name in plugins:
        shutil.copytree(corpus / name, copies / name)
    (scratch / "node_modules").mkdir()
    (scratch / "node_modules/openclaw").symlink_to(node.release())
    (scratch / "node_modules/zod").symlink_to(node.TOOLS / "node_modules/zod")
    before = errors_in(copies)
    imported = errors_after_fix(copies, plugins, "--select=openclaw/removed-import")
    after = errors_after_fix(copies, plugins)
    new = [error for error in added(before, imported) if is_about_import(error) or is_newly_unused(error, corpus)]
    new += added(imported, after)
    columns = {
        "before": before,
        "of imports": [*filter(is_about_import, before)],
        "imports mended": imported,
        "after": after,
        "of imports after": [*filter(is_about_import, after)],
        "added": new,
    }
    print("plugin", *columns, sep="\t")
    for name in plugins:
        counts = (sum(error.path.startswith(f"{name}/") for error in errors) for errors in columns.values())
        print(name, *counts, sep="\t")
    for error in new:
        print(f"{error.path}:{error.line}: {error.code} {error.message}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
