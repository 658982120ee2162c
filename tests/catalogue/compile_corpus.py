"""Counts tsc's errors in the corpus against the newest release, before and after `fix --review --target`.

Takes the folder of the unpacked corpus and works on copies. Fails if the fixes add an error.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from difflib import SequenceMatcher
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
    "preserveSymlinks": True,
    "skipLibCheck": True,
    "strict": True,
    "target": "es2023",
    "typeRoots": [str(node.TOOLS / "node_modules/@types")],
    "types": ["node"],
}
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


def added(original, fixed, before, after):
    """The errors that no error of the same code stood for, on the same line or in the lines that a fix replaced."""
    for path in sorted({error.path for error in after}):
        old, new = ((folder / path).read_text(encoding="utf-8").split("\n") for folder in (original, fixed))
        for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
            known = Counter(
                (error.code, error.line - old_start if kind == "equal" else 0)
                for error in before
                if error.path == path and old_start < error.line <= old_end
            )
            for error in (each for each in after if each.path == path and new_start < each.line <= new_end):
                known[key := (error.code, error.line - new_start if kind == "equal" else 0)] -= 1
                if known[key] < 0:
                    yield error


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
    fix = ["fix", "--review", "--exit-zero", "--target", f"openclaw={node.NEWEST}"]
    for name in plugins:
        subprocess.run([sys.executable, "-m", "lastcall", *fix], cwd=copies / name, capture_output=True, check=True)
    after = errors_in(copies)
    new = list(added(corpus, copies, before, after))
    print("plugin	before	after	added")
    for name in plugins:
        counts = (sum(error.path.startswith(f"{name}/") for error in errors) for errors in (before, after, new))
        print(name, *counts, sep="	")
    for error in new:
        print(f"{error.path}:{error.line}: {error.code} {error.message}")
    return bool(new)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(sys.argv[1]), Path(folder)))
