"""Libraries and caches past the limits in docs/limits.md. Each run has a cap on memory and time."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from lastcall.project import cache
from support import shop

MAX_MEMORY = 1 << 30
MAX_CPU_SECONDS = 60
WARN = 'warnings.warn("old is deprecated", DeprecationWarning)'
OLD = f"import warnings\ndef old(x=1):\n    {WARN}\n"
TAGGED = "/** @deprecated */\nexport declare function old(x?: number): any;\n"


def lines(template, count):
    """`template` once for each number, with `@` for the number and `@+` for the next."""
    return "".join(template.replace("@+", str(n + 1)).replace("@", str(n)) + "\n" for n in range(count))


def guarded(body):
    """A library whose function warns only once `body` has been worked out."""
    return {"__init__.py": f"import warnings\ndef old(x=1):\n{body}\n    if x:\n        {WARN}\n"}


PYTHON = {
    "largest module": {"__init__.py": lines("def f@(a, b): return a + b", 125_000) + OLD},
    "huge module": {"__init__.py": lines("def function_@(a, b): return a + b", 380_000) + OLD},
    "not Python": {"__init__.py": "def old(:\n\0 ))) warn(" * 2000},
    "compiled": {"__init__.py": "from ._core import *\n", "_core.cpython-311-x86_64-linux-gnu.so": "\x7fELF\0"},
    "import cycle": {"__init__.py": "from .a import *\nfrom .a import old\n", "a.py": "from . import old\nfrom odd import *\n"},
    "import chain": {"__init__.py": "from .m0 import old\n", "m2000.py": OLD}
    | {f"m{n}.py": f"from .m{n + 1} import old\n" for n in range(2000)},
    "many modules": {"__init__.py": lines("from .m@ import *", 4500) + OLD}
    | {f"m{n}.py": OLD.replace("old", f"f{n}") for n in range(4500)},
    "base cycle": {"__init__.py": "import warnings\nclass A(old): pass\nclass old(A): pass\n"},
    "base chain": {"__init__.py": f"import warnings\nclass C0:\n    def __init__(self, x): {WARN}\n" + lines("class C@+(C@): pass", 3000) + "old = C3000\n"},
    "call chain": {"__init__.py": OLD + "f0 = old\n" + lines("def f@+(x): f@(x); f@(x)", 3000) + "def old(x): f3000(x)\n"},
    "endless loop": guarded("    while True:\n        x += 1"),
    "endless recursion": guarded("    old(x + 1); old(x + 2)"),
    "long loop": guarded("    x = [a for a in range(10**12) for b in range(10**12)]"),
    "huge number": guarded("    x = 9 ** 9 ** 9 ** 9 << 10 ** 12"),
    "growing number": guarded("    x = 99\n" + "    x = x * x\n" * 60),
    "huge string": guarded('    x = "a" * 10 ** 12, "a".ljust(10 ** 12), f"{x:>1000000000000}", "%1000000000000d" % x'),
    "growing list": guarded("    x = [x]\n" + "    x = [x, x] + x + x\n" * 60 + "    x = str(x)"),
    "slow pattern": guarded('    import re\n    x = re.match("(a+)+$", "a" * 60 + "b")'),
    "many branches": guarded(lines("    if unknown(@): x = x + @", 500)),
    "deep brackets": guarded(f"    x = {'[' * 5000}{']' * 5000}"),
    "long sentence": {"__init__.py": OLD.replace("old is", "will be removed in " * 2000)},
}  # fmt: skip
SCRIPTS = {
    "largest module": {"index.d.ts": lines("export declare function f@(a: string): void;", 80_000) + TAGGED},
    "huge module": {"index.d.ts": lines("export declare function f@(a: string): void;", 300_000) + TAGGED},
    "not TypeScript": {"index.d.ts": "export declare function old(<{ /** @deprecated \0" * 2000},
    "export cycle": {"index.d.ts": 'export * from "./a";\nexport { old } from "./a";\n', "a.d.ts": 'export * from "./index";\n'},
    "export chain": {"index.d.ts": 'export * from "./m0";\n', "m2000.d.ts": TAGGED}
    | {f"m{n}.d.ts": f'export * from "./m{n + 1}";\n' for n in range(2000)},
    "base cycle": {"index.d.ts": "interface A extends B {}\ninterface B extends A {}\nexport declare function old(): A;\n"},
    "endless type": {"index.d.ts": "type T<X> = T<[X, X]> & T<X[]>;\nexport declare function old(): T<1>;\n"},
    "doubling type": {"index.d.ts": lines("type T@ = T@+ | T@+[] | Partial<T@+>;", 200) + "export declare function old(): T0;\n"},
    "deep type": {"index.d.ts": f"export declare function old(): {'{a:' * 5000}1{'}' * 5000};\n"},
    "many overloads": {"index.d.ts": lines("export declare function old(x: @): { a@: 1 };", 5000) + TAGGED},
    "long tag": {"index.d.ts": TAGGED.replace("*/", "Use {@link a " * 100_000 + "*/")},
}  # fmt: skip


@pytest.fixture
def till(project, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    return shop.write(project)


def assert_the_sound_library_is_read():
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS, MAX_CPU_SECONDS))

    command = [sys.executable, "-m", "lastcall", "check", "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    assert (done.returncode, done.stderr) == (1, "")
    findings = json.loads(done.stdout)["findings"]
    assert [found["path"] for found in findings if found["rule"] == shop.RULE] == ["main.py", "other.py"]
    assert max(len(found["message"]) for found in findings) < 400
    return findings


def assert_the_odd_library_does_no_harm(name):
    is_reported = any(found["rule"].startswith("odd/") for found in assert_the_sound_library_is_read())
    if name in ("largest module", "huge module"):
        assert is_reported == (name == "largest module")


@pytest.mark.parametrize("name", PYTHON)
def test_a_python_library(till, name):
    for file, text in PYTHON[name].items():
        till.write(f"{shop.SITE}/odd/{file}", text.encode())
    till.write("other.py", "import odd, shop\nodd.old(1).count()\nshop.Cart().count()\n")
    assert_the_odd_library_does_no_harm(name)


@pytest.mark.parametrize("name", SCRIPTS)
def test_an_npm_library(till, name):
    for file, text in {"package.json": '{"name": "odd", "version": "1.0.0"}', **SCRIPTS[name]}.items():
        till.write(f"node_modules/odd/{file}", text.encode())
    till.write("package.json", '{"dependencies": {"odd": "1"}}')
    till.write("main.ts", 'import { old } from "odd";\nold(1).a.a.count();\n')
    assert_the_odd_library_does_no_harm(name)


def cache_entries():
    return [path for path in Path(os.environ["XDG_CACHE_HOME"]).rglob("*") if path.is_file()]


@pytest.mark.parametrize("size", [0, 20, 4 * MAX_MEMORY])
def test_a_damaged_cache_is_rebuilt(till, size):
    assert_the_sound_library_is_read()
    assert cache_entries()
    for entry in cache_entries():
        os.truncate(entry, size)
    assert_the_sound_library_is_read()


def test_a_full_cache_is_cut_to_half(till):
    assert_the_sound_library_is_read()
    folder = cache_entries()[0].parent
    for number in range(300):
        with (folder / str(number)).open("wb") as filler:
            filler.truncate(1 << 20)
    till.write("new.py", "")
    assert_the_sound_library_is_read()
    assert sum(entry.stat().st_size for entry in cache_entries()) < 0.51 * cache.MAX_BYTES


def test_a_cache_that_cannot_be_written_is_done_without(till, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(till.root / "main.py"))
    assert_the_sound_library_is_read()
