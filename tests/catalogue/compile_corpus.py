"""Counts tsc's missing-module and missing-export errors in the corpus, before and after `lastcall fix --review`.

Takes the folder of the unpacked corpus and works on copies. Fails if tsc has such an error that Lastcall does not report.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from catalogue.published import PUBLISHED_FIXES_ONLY
from support import node

# Cannot find module; has no exported member (in three wordings); is declared but not exported.
MISSING = re.compile(
    r"""^(.+?)\((\d+),\d+\): error TS(?:2307|2305|2614|2724|2459|2460): [^'\n]*'"?openclaw[/'"]""", re.MULTILINE
)
OPTIONS = {"module": "esnext", "moduleResolution": "bundler", "noEmit": True, "skipLibCheck": True, "types": []}


def lastcall(*arguments, cwd):
    run = subprocess.run([sys.executable, "-m", "lastcall", *arguments, "--exit-zero"], cwd=cwd, capture_output=True)
    run.check_returncode()
    return run.stdout


def errors_in(plugin):
    """The places of tsc's errors, and those of them whose import statement Lastcall does not call removed."""
    output = subprocess.run([node.tool("tsc")], cwd=plugin, capture_output=True, text=True).stdout
    errors = [(path, int(line)) for path, line in MISSING.findall(output)]
    findings = json.loads(lastcall("check", "--format", "json", cwd=plugin))["findings"]
    reported = {(found["path"], found["line"]) for found in findings if found["status"] == "removed"}
    return errors, [error for error in errors if reported.isdisjoint(statement_at(plugin, *error))]


def statement_at(plugin, path, line):
    """The lines of an import: tsc marks its path where Lastcall marks its names, and the other way round."""
    lines = (plugin / path).read_text(encoding="utf-8").split("\n")
    first = next(n for n in range(line, 0, -1) if re.search(r"\b(import|export|require)\b", lines[n - 1]))
    last = next(n for n in range(line, len(lines) + 1) if re.search("""['"]openclaw""", lines[n - 1]))
    return {(path, number) for number in range(first, last + 1)}


def main(corpus):
    unreported = []
    print("plugin\tbefore\tafter")
    for original in sorted(corpus.glob("oc-*")):
        if all(path.name.endswith(".d.ts") for path in original.rglob("*.ts")):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            plugin = shutil.copytree(original, Path(scratch, "plugin"))
            Path(scratch, "node_modules").mkdir()
            Path(scratch, "node_modules/openclaw").symlink_to(node.release())
            # A plugin's own declarations could stand in for the SDK and hide its errors.
            config = {"compilerOptions": OPTIONS, "include": ["**/*.ts"], "exclude": ["**/*.d.ts"]}
            (plugin / "tsconfig.json").write_text(json.dumps(config))
            before, missed_before = errors_in(plugin)
            lastcall("fix", "--review", *PUBLISHED_FIXES_ONLY, cwd=plugin)
            after, missed_after = errors_in(plugin)
        print(f"{original.name}\t{len(before)}\t{len(after)}")
        unreported += [f"{original.name}/{path}:{line}" for path, line in missed_before + missed_after]
    print(f"{len(unreported)} not reported", *unreported, sep="\n")
    return bool(unreported)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
