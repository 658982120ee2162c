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


def errors_in(plugin):
    output = subprocess.run([node.tool("tsc")], cwd=plugin, capture_output=True, text=True).stdout
    errors = (Error(path, int(line), code, message) for path, line, code, message in ERROR.findall(output))
    return [error for error in errors if not MISSING_DEPENDENCY.match(error.message)]


def added(original, plugin, before, after):
    """The errors that no error of the same code stood for, on the same line or in the lines that a fix replaced."""
    for path in sorted({error.path for error in after}):
        old, new = ((folder / path).read_text(encoding="utf-8").split("\n") for folder in (original, plugin))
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


def main(corpus, pattern="oc-*"):
    faults = []
    print("plugin\tbefore\tafter\tadded")
    for original in sorted(corpus.glob(pattern)):
        if all(path.name.endswith(".d.ts") for path in original.rglob("*.ts")):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            plugin = shutil.copytree(original, Path(scratch, "plugin"))
            Path(scratch, "node_modules").mkdir()
            Path(scratch, "node_modules/openclaw").symlink_to(node.release())
            Path(scratch, "node_modules/zod").symlink_to(node.TOOLS / "node_modules/zod")
            # A plugin's own declarations could stand in for the SDK and hide its errors.
            config = {"compilerOptions": OPTIONS, "include": ["**/*.ts"], "exclude": ["**/*.d.ts"]}
            (plugin / "tsconfig.json").write_text(json.dumps(config))
            before = errors_in(plugin)
            fix = ["fix", "--review", "--exit-zero", "--target", f"openclaw={node.NEWEST}"]
            subprocess.run([sys.executable, "-m", "lastcall", *fix], cwd=plugin, capture_output=True, check=True)
            after = errors_in(plugin)
            new = list(added(original, plugin, before, after))
        print(f"{original.name}\t{len(before)}\t{len(after)}\t{len(new)}", flush=True)
        faults += [f"{original.name}/{error.path}:{error.line}: {error.code} {error.message}" for error in new]
    print(*faults, sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), *sys.argv[2:]))
