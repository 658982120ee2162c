"""The files that are typed in, and generated projects of any size."""

from pathlib import Path
from typing import NamedTuple

MAX_LINES = 3000
# The corpus's hand-written files nearest to 2,000 or 3,000 lines. The last of each has the most findings.
TYPESCRIPT = [
    "oc-mocrane-wecom/src/monitor.ts",
    "oc-linear/src/pipeline/webhook.ts",
    "oc-memory-lancedb-pro/cli.ts",
    "oc-memory-lancedb-pro/src/retriever.ts",
    "oc-zalouser-ts/src/monitor.ts",
]
PYTHON = ["neko-custom-music-list/__init__.py", "neko-test-plugin/__init__.py", "neko-load-tester/__init__.py"]

HOOKS = 'import type { OpenClawPluginApi } from "openclaw/plugin-sdk/core";\n'
HOOK = 'export function wire%d(api: OpenClawPluginApi) { api.on("deactivate", stop%d); }\n'
FILLER = "export function plain%d(bus) { return bus.on(name, () => %d); }\n"
LIBRARY = "import warnings\ndef old():\n    warnings.warn('Use new.', DeprecationWarning)\n"
LIBRARY_FILLER = "def plain%d(value): return value + %d\n"
WITH_LIBRARIES = """import pandas as pd
import sqlalchemy as sa
from django.db import models
from django.utils.html import format_html
from sqlalchemy.orm import Session, declarative_base
"""
LIBRARY_USE = """
class Order%d(models.Model):
    note = models.CharField(max_length=%d)

    def report(self, session: Session, frame: pd.DataFrame):
        found = session.query(declarative_base()).get(self.pk)
        rows = session.execute(sa.select(sa.column("total")).where(sa.column("paid"))).all()
        totals = pd.concat([frame, pd.DataFrame(rows)]).groupby("day").sum()
        return format_html("<hr>"), found, totals.reindex(["a"], copy=False)
"""


class Sample(NamedTuple):
    path: Path
    text: str
    # A line inside a function near the middle, to type on.
    line: int


def sample(path):
    lines = path.read_text("utf-8").split("\n")
    if path.suffix == ".py" and len(lines) > MAX_LINES:
        lines = lines[: max(n for n in range(MAX_LINES) if lines[n].startswith("    def "))]
    middle = next(n for n in range(len(lines) // 2, len(lines)) if lines[n].lstrip().startswith("return "))
    lines.insert(middle, lines[middle].partition("return")[0] + "typed = value")
    return Sample(path, "\n".join(lines), middle)


def repeated(line, times):
    return "".join(line % (number, number) for number in range(times))


def pack_of(count, language):
    """Rules on common names, of modules that no sample imports."""
    names = ("get", "set", "run")
    rules = (
        f'[[rule]]\nid = "r{n}"\nsymbol = "far{n}#Thing{n}.{names[n % 3]}"\nmessage = "Gone."\n'
        f"test = [{{ before = 'x' }}, {{ clean = 'y' }}]\n"
        for n in range(count)
    )
    return f'format = 1\nname = "far"\nlanguage = "{language}"\n' + "".join(rules)


def _plugin(files):
    return {"openclaw.plugin.json": "{}", **files}


def _libraries(count):
    site = ".venv/lib/python3.11/site-packages"
    files = {f"{site}/lib{n}/__init__.py": LIBRARY + repeated(LIBRARY_FILLER, 200) for n in range(count)}
    uses = repeated("import lib%d\nlib%d.old()\n", count)
    return {".venv/pyvenv.cfg": "version = 3.11.7\n", "pyproject.toml": "", "main.py": uses, **files}


# For each thing that can grow: the files of a project with `n` times the usual amount.
SHAPES = {
    "files": lambda n: _plugin({f"{i}.ts": HOOKS + repeated(HOOK, 1) + repeated(FILLER, 20) for i in range(200 * n)}),
    "lines": lambda n: _plugin({"index.ts": HOOKS + repeated(HOOK, 1) + repeated(FILLER, 3000 * n)}),
    "findings": lambda n: _plugin({"index.ts": HOOKS + repeated(HOOK, 300 * n)}),
    "rules": lambda n: {".lastcall/far/pack.toml": pack_of(500 * n, "python"), "main.py": "a.get(b.set(c.run()))\n"},
    "libraries": lambda n: _libraries(20 * n),
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
