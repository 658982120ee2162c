"""A pack that deprecates much-used names of the standard libraries, and the package `moved` that it points to.

Every new name is the same object as the old one, and every template does what the call did.
"""

import json
from pathlib import Path

HEAD = 'format = 1\nname = "moved"\nlanguage = "{}"\n[defaults]\nfix = "safe"\nmessage = "$name has moved."\n'

# Each name goes to `moved.names`, as NAME_v2.
PYTHON_NAMES = {
    "collections": "OrderedDict defaultdict deque namedtuple Counter",
    "collections.abc": "Mapping Sequence MutableMapping",
    "contextlib": "contextmanager",
    "copy": "deepcopy",
    "datetime": "timedelta timezone",
    "functools": "partial wraps reduce update_wrapper lru_cache",
    "io": "StringIO BytesIO",
    "os": "getcwd environ",
    "os.path": "join dirname abspath",
    "re": "compile sub",
    "time": "sleep",
    "typing": "Any Optional Callable TypeVar Iterator",
}
PYTHON_MODULES = ["decimal", "itertools", "math", "operator", "random", "textwrap", "urllib.parse", "uuid"]
PYTHON_TEMPLATES = [
    ("copy#copy", "cloned($0, 'shallow')", "cloned"),
    ("inspect#signature", 'inspected({"of": $0})["signature"]', "inspected"),
    ("pickle#dumps", "pickled($0) or b''", "pickled"),
    ("re#escape", 'regex("escape", $0)', "regex"),
    ("re#match", 'regex("match", $*)', "regex"),
]
PYTHON_HELPERS = """
import copy, inspect, pickle, re
def cloned(value, depth): return copy.copy(value)
def inspected(request): return {"signature": inspect.signature(request["of"])}
def pickled(value): return pickle.dumps(value)
def regex(name, *arguments, **options): return getattr(re, name)(*arguments, **options)
"""

SCRIPT_NAMES = {
    "path": "join dirname relative",
    "node:path": "join dirname",
    "node:test": "test describe",
    "node:util": "inherits promisify",
    "node:events": "EventEmitter",
    "vitest": "test describe",
}
SCRIPT_MODULES = ["fs", "node:assert", "os", "tape"]
SCRIPT_TEMPLATES = [
    ("path#resolve", 'viaPath("resolve", [$*])', "viaPath"),
    ("path#basename", 'viaPath("basename", [$*])', "viaPath"),
]
SCRIPT_HELPERS = 'exports.viaPath = (name, values) => require("path")[name](...values);\n'


def slug(name):
    return "".join(letter if letter.isalnum() else "_" for letter in name).lower()


def rule(**keys):
    identity = slug(keys.get("symbol") or keys["module"]).replace("_", "-")
    lines = (f"{key} = {json.dumps(value)}" for key, value in {"id": identity, **keys}.items())
    return "\n[[rule]]\n" + "\n".join(lines) + "\n"


def write(path: Path, text: str):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def install_python(project: Path, site: Path):
    pack, names = HEAD.format("python"), PYTHON_HELPERS
    for module, listed in PYTHON_NAMES.items():
        for name in listed.split():
            pack += rule(symbol=f"{module}#{name}", rename=f"moved.names#{name}_v2")
            names += f"from {module} import {name} as {name}_v2\n"
    for module in PYTHON_MODULES:
        pack += rule(module=module, rename=f"moved.{slug(module)}_v2")
        # Another module object with the same contents, so that a patch of the old one does not reach it.
        copied = f"import {module} as _old\nglobals().update(vars(_old), __spec__=__spec__)\ndel _old\n"
        write(site / "moved" / f"{slug(module)}_v2.py", copied)
    for symbol, template, helper in PYTHON_TEMPLATES:
        pack += rule(symbol=symbol, template=template, imports=f"moved.names#{helper}")
    write(site / "moved/__init__.py", "")
    write(site / "moved/names.py", names)
    write(project / ".lastcall/moved/pack.toml", pack)


def install_script(project: Path):
    package, pack = project / "node_modules/moved", HEAD.format("typescript")
    for module, listed in SCRIPT_NAMES.items():
        target, pairs = f"moved/{slug(module)}", [(name, f"{name}V2") for name in listed.split()]
        pack += "".join(rule(symbol=f"{module}#{old}", rename=f"{target}#{new}") for old, new in pairs)
        if module == "vitest":
            text = f'export {{ {", ".join(f"{old} as {new}" for old, new in pairs)} }} from "vitest";\n'
            write(package / "vitest.mjs", text)
            write(package / "vitest.d.mts", text)
        else:
            text = "".join(f'exports.{new} = require("{module}").{old};\n' for old, new in pairs)
            write(package / f"{slug(module)}.js", text)
    for module in SCRIPT_MODULES:
        pack += rule(module=module, rename=f"moved/whole_{slug(module)}")
        write(package / f"whole_{slug(module)}.js", f'module.exports = require("{module}");\n')
    for symbol, template, helper in SCRIPT_TEMPLATES:
        pack += rule(symbol=symbol, template=template, imports=f"moved/helpers#{helper}")
    pack += rule(symbol="vitest#expect", template='checking("value", $0)', imports="moved/checks#checking")
    write(package / "helpers.js", SCRIPT_HELPERS)
    write(package / "checks.mjs", 'import { expect } from "vitest";\nexport const checking = (_, it) => expect(it);\n')
    declared = 'export function checking<T>(kind: string, it: T): import("vitest").Assertion<T>;\n'
    write(package / "checks.d.mts", declared)
    exports = {"./vitest": "./vitest.mjs", "./checks": "./checks.mjs", "./*": "./*.js"}
    write(package / "package.json", json.dumps({"name": "moved", "version": "1.0.0", "exports": exports}))
    write(project / ".lastcall/moved/pack.toml", pack)
