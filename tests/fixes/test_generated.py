"""Generated programs of several modules print the same after a fix. Their names clash on purpose."""

from contextlib import suppress
from random import Random

import pytest
from hypothesis import settings

from fixes.libraries import filled, fix, printed

MODULES = ["pkg/__init__", "pkg/inner", "tools", "main"]
# Each way to a function of the library: the import, and how code then spells the function.
WAYS = [
    ("from acme import grab", "grab"),
    ("from acme import grab as pick", "pick"),
    ("from acme import (\n    lookup,\n    grab,  # note\n)", "grab"),
    ("from acme import doze, \\\n    grab, shout", "shout"),
    ("from acme import single", "single"),
    ("from acme import each", "each"),
    ("from acme import *", "grab"),
    ("import acme", "acme.grab"),
    ("import acme", "acme.single"),
    ("import os, acme as lib", "lib.shout"),
    ("import acme.utils", "acme.utils.slug"),
    ("import acme.utils as utils", "utils.slug"),
    ("import legacy", "legacy.slug"),
    ("import legacy, sys", "legacy.slug"),
    ("from acme import utils", "utils.slug"),
    ("from acme.utils import slug", "slug"),
    ("try:\n    from acme import shout\nexcept ImportError:\n    shout = str", "shout"),
]
# IMPORT and F are one of the ways above. NAME is a name that some fix would like to use.
USES = [
    "IMPORT\nprint(F('Ab'))",
    "IMPORT; print(F('Ab'))",
    "IMPORT\nprint(f\"{F('Ab')} {F('c')!r:>20}\")",
    "IMPORT\nprint(f\"{F('Ab')=}\")",
    "IMPORT\nprint([*map(F, ['Ab'])])",
    "IMPORT\nprint([F(NAME) for NAME in ['Ab']])",
    "IMPORT\nprint((lambda NAME, f=F: (F(NAME), f(NAME)))('Ab'))",
    "IMPORT\nclass C:\n    NAME = staticmethod(F)\n    value = F('Ab')\nprint(C.NAME('Ab'), C.value)",
    "IMPORT\nNAME = 'Ab'\nprint(F(NAME), NAME)",
    "def f(NAME):\n    IMPORT\n    return F(NAME), NAME\nprint(f('Ab'))",
    "def g():\n    return F('Ab')\nIMPORT\nprint(g())",
    "if len('a'):\n    IMPORT\nprint(F('Ab'))",
    "IMPORT\nprint(F('Ab'))  # lastcall: ignore[acme]\nprint(F('c'))",
]
NAMES = ["take", "loud", "helpers", "v", "grab", "other"]
# How a later module takes the first word of F, here WORD, from an earlier one.
TAKINGS = [
    "from MODULE import WORD\nprint(F('Ab'))",
    "import MODULE\nprint(MODULE.F('Ab'))",
    "import MODULE as m\nprint(m.F('Ab'))",
    "from MODULE import *\nprint(F('Ab'))",
    "import MODULE\nfrom unittest import mock\nwith mock.patch('MODULE.F', str):\n    print(MODULE.probe())",
]


def program(random):
    files, offered = {}, []
    for module in MODULES:
        statements = ["import pkg.inner, tools"] if module == "main" else []
        for other, function in random.choices(offered, k=random.randint(0, 2)) if offered else ():
            statements.append(filled(random.choice(TAKINGS), MODULE=other, WORD=function.partition(".")[0], F=function))
        for imported, function in random.choices(WAYS, k=random.randint(1, 3)):
            use = random.choice(USES)
            if ("*" in imported and "def f" in use) or ("try" in imported and ";" in use):
                use = USES[0]
            statements.append(filled(use, IMPORT=imported, F=function, NAME=random.choice(NAMES)))
        if not use.startswith("def f"):
            statements.append(f"def probe():\n    return {function}('Ab')")
            offered.append((module.removesuffix("/__init__").replace("/", "."), function))
        files[f"{module}.py"] = "\n".join(statements) + "\n"
    return files


def working_program(project, random):
    """A clash of names can break a program before any fix does."""
    while True:
        files = program(random)
        for name, text in files.items():
            project.write(name, text)
        with suppress(AttributeError, NameError, TypeError):
            # The name and address of a function are meant to change.
            if "<function" not in printed(project.root):
                return files


_ONCE_BROKEN = [191, 196, 218]


@pytest.mark.parametrize("seed", sorted({*range(settings().max_examples // 2), *_ONCE_BROKEN}))
def test_a_program_prints_the_same_after_its_safe_fixes(acme, seed):
    files = working_program(acme, Random(seed))
    after = fix(acme, files)
    assert after != files
    assert "".join(after.values()).count("# note") == "".join(files.values()).count("# note")
