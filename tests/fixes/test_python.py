"""A fix leaves a Python program working."""

import pytest

from fixes.libraries import HEAD, fix
from support.project import code

REWRITES = {
    "quotes in an f-string": (
        """from acme import user_of\nprint(f"{user_of({'user': 1})}")\n""",
        """from acme import lookup\nprint(f"{lookup({'user': 1}, 'user')}")\n""",
    ),
    "a brace in an f-string": (
        'from acme import single\nprint(f"{single(1)}")\n',
        'print(f"{ {1} }")\n',
    ),
    "an f-string that prints its code": (
        'from acme import grab\nprint(f"{grab(1)=}")\n',
        'from acme import take as grab\nprint(f"{grab(1)=}")\n',
    ),
    "a class attribute of the same name": (
        "from acme import grab\nclass T:\n    grab = staticmethod(grab)\nprint(T.grab(1))\n",
        "from acme import take\nclass T:\n    grab = staticmethod(take)\nprint(T.grab(1))\n",
    ),
    "a star import": (
        "from acme import *\nprint(grab(1), doze(1))\n",
        "from acme import *\nfrom acme import take\nprint(take(1), doze(1))\n",
    ),
    "a backslash": (
        "from acme import lookup, \\\n    single\nprint(single(1), lookup([1], 0))\n",
        "from acme import lookup\nprint({1}, lookup([1], 0))\n",
    ),
    "a semicolon": ("from acme import single; print(single(1))\n", "print({1})\n"),
    "the only import of a block": (
        "try:\n    from acme import single\nexcept ImportError:\n    pass\nprint(single(1))\n",
        "try:\n    from acme import single\nexcept ImportError:\n    pass\nprint({1})\n",
    ),
    "a name that is bound twice": (
        "from acme import grab\nif grab(0):\n    grab = str\nprint(grab(1))\n",
        "from acme import take as grab\nif grab(0):\n    grab = str\nprint(grab(1))\n",
    ),
    "a lazy import": (
        "def f():\n    import acme\n    return acme.nap(5)\nprint(f())\n",
        "def f():\n    from acme import doze\n    return doze(5 / 1000)\nprint(f())\n",
    ),
    "a module that is imported whole": (
        "import acme\nprint(acme.nap(5))\n",
        "import acme\nprint(acme.doze(5 / 1000))\n",
    ),
    "a doctest": (
        '""">>> grab(1)"""\nfrom acme import grab\nprint(grab(1))\n',
        '""">>> grab(1)"""\nfrom acme import take as grab\nprint(grab(1))\n',
    ),
    "a module whose name is deleted": (
        "import legacy\nprint(legacy.slug('A'))\ndel legacy\n",
        "import acme.helpers as legacy\nprint(legacy.slug('A'))\ndel legacy\n",
    ),
    "an import that is unused on purpose": (
        "from acme import grab  # noqa: F401\n",
        "from acme import take as grab  # noqa: F401\n",
    ),
    "an import in a class": (
        "class T:\n    from acme import grab\nprint(T.grab(1))\n",
        "class T:\n    from acme import take as grab\nprint(T.grab(1))\n",
    ),
    "an import of a global": (
        "def f():\n    global grab\n    from acme import grab\nf()\nprint(grab(1))\n",
        "def f():\n    global grab\n    from acme import take as grab\nf()\nprint(grab(1))\n",
    ),
    "an explicit re-export": ("from acme import grab as grab\n", "from acme import take as grab\n"),
    "a function that is passed": (
        "from acme import nap\nprint(nap(5), *map(nap, [1]))\n",
        "from acme import nap, doze\nprint(doze(5 / 1000), *map(nap, [1]))\n",
    ),
    "an ignored use": (
        "from acme import grab\nprint(grab(1))  # lastcall: ignore[acme/grab]\nprint(grab(2))\n",
        "from acme import grab, take\nprint(grab(1))  # lastcall: ignore[acme/grab]\nprint(take(2))\n",
    ),
    "an ignored use as an argument": (
        "from acme import grab, single\nprint(single(grab(1)))  # lastcall: ignore[acme/grab]\n",
        "from acme import grab\nprint({grab(1)})  # lastcall: ignore[acme/grab]\n",
    ),
}


@pytest.mark.parametrize(("before", "after"), REWRITES.values(), ids=REWRITES)
def test_a_safe_fix_keeps_the_program_working(acme, before, after):
    assert fix(acme, {"main.py": before}) == {"main.py": after}


@pytest.mark.parametrize(
    ("program", "reason"),
    [
        ("from acme import each\nv = [1]\nprint(each(v))\n", "a `v` of its own"),
        ("from acme import user_of\nprint(f'''{f\"{user_of({chr(1)[:0]+'user': 1})}\"}''')\n", None),
        ('import acme\nprint(f"{acme.nap(1)=}")\n', "prints this code"),
    ],
)
def test_what_cannot_be_made_safe_says_why(acme, program, reason):
    fix(acme, {"main.py": program})
    assert reason is None or reason in acme.run("check").out


@pytest.mark.parametrize(
    "taker",
    [
        "from tools import grab\nprint(grab(1))",
        "import tools as t\nprint(t.grab(1))",
        "from tools import *\nprint(grab(1))",
        "from relay import grab\nprint(grab(1))",
        "import tools\nprint(getattr(tools, 'grab')(1))",
        "import tools, types\nprint(types.SimpleNamespace(grab=tools.grab).grab(1))",
        "import importlib\nprint(importlib.import_module('tools').grab(1))",
        "import pkgutil\nprint(pkgutil.resolve_name('tools:grab')(1))",
    ],
)
def test_a_name_that_another_file_takes_stays(acme, taker):
    files = {"tools.py": "from acme import grab\nfirst = grab(0)\n", "relay.py": "", "main.py": taker}
    files["relay.py"] = "from tools import *\n" if "relay" in taker else ""
    assert fix(acme, files, "tools.py")["tools.py"] == "from acme import take as grab\nfirst = grab(0)\n"


@pytest.mark.parametrize(
    ("tools", "main"),
    [
        ("take = str", "from acme import grab\nfrom tools import *\nprint(grab(1))"),
        ("from acme import grab\ngrab(0)", "take = str\nfrom tools import *\nprint(take(1))"),
    ],
)
def test_a_star_import_does_not_mix_up_the_new_name(acme, tools, main):
    assert "take as grab" in "".join(fix(acme, {"tools.py": tools, "main.py": main}).values())


def test_a_name_of_the_same_spelling_elsewhere_holds_nothing_back(acme):
    files = {"tools.py": "from acme import grab\nfirst = grab(0)\n", "main.py": "import tools\nfrom acme import grab"}
    assert fix(acme, files, "tools.py")["tools.py"] == "from acme import take\nfirst = take(0)\n"


@pytest.mark.parametrize(
    ("tools", "patch"),
    [
        ("from acme import grab\ndef first(): return grab(0)\n", "mock.patch('tools.grab', str)"),
        ("from acme import grab\ndef first(): return grab(0)\n", "mock.patch(f'{tools.__name__}.grab', str)"),
        ("from acme import grab\ndef first(): return grab(0)\n", "mock.patch.object(tools, 'grab', str)"),
        ("from acme import grab\ndef first(): return grab(0)\n", "mock.patch.multiple(tools, grab=str)"),
        ("import acme\ndef first(): return acme.grab(0)\n", "mock.patch('acme.grab', str)"),
        ("import acme\ndef first(): return acme.grab(0)\n", "mock.patch('tools.acme.grab', str)"),
    ],
)
def test_a_patch_moves_with_the_code_under_review(acme, tools, patch):
    files = {
        "tools.py": tools,
        "main.py": f"from unittest import mock\nimport tools\nwith {patch}: print(tools.first())",
    }
    assert fix(acme, files) == files
    assert fix(acme, files, "--review") == {name: text.replace("grab", "take") for name, text in files.items()}


def test_a_patch_that_cannot_move_lowers_the_fix(acme):
    acme.write("tools.py", "from acme import nap\ndef first(): return nap(0)\n")
    acme.write("test_tools.py", "def test(monkeypatch): monkeypatch.setattr('tools.nap', str)\n")
    assert {found["fix"] for found in acme.findings("tools.py")} == {"review"}
    assert "Line 1 of test_tools.py patches `nap`" in acme.run("check").out


def test_a_fix_that_would_change_an_excluded_file_is_withheld(acme):
    acme.write("lastcall.toml", 'exclude = ["test_tools.py"]\n')
    acme.write("test_tools.py", "def test(monkeypatch): monkeypatch.setattr('acme.grab', str)\n")
    assert [found["fix"] for found in acme.check("tools.py", "import acme\nacme.grab(0)\n")] == [None]
    assert "which the settings exclude" in acme.run("check").out


@pytest.mark.parametrize(
    ("test", "is_old_first"),
    [
        ("sys.version_info < (3, 9)", True),
        ("sys.version_info[:2] >= (3, 9)", False),
        ("(3, 9) > sys.version_info", True),
        ("not acme.__version__ >= '2'", True),
        ("parse(version('acme')) >= parse('2')", False),
        ("IS_NEW", False),
        ("PY_OLD", True),
        ("hasattr(acme, 'anything')", False),
    ],
)
def test_the_branch_for_older_versions_is_a_fallback(acme, test, is_old_first):
    acme.write("compat.py", "import sys\nPY_OLD = sys.version_info < (3, 9)\n")
    program = f"""
        import sys, acme
        from importlib.metadata import version
        from compat import PY_OLD
        IS_NEW = acme.__version__ > "2"
        if {test}:
            def f(): acme.grab(1)
        else:
            acme.grab(2)
        """
    expected = ["hint", "warning"] if is_old_first else ["warning", "hint"]
    assert [found["severity"] for found in acme.check("app.py", program)] == expected


@pytest.mark.parametrize(("handler", "severity"), [("utils = None", "hint"), ("raise", "error")])
def test_code_that_copes_without_a_removed_module_is_no_error(project, handler, severity):
    pack = HEAD.format("acme", "python") + 'package = "acme"\nrule = [{ id = "a", module = "utils", removed = true }]'
    project.write(".lastcall/acme/pack.toml", pack)
    project.write("requirements.txt", "acme\n")
    program = f"try:\n    import utils\nexcept ImportError:\n    {handler}\n"
    assert [found["severity"] for found in project.check("app.py", program)] == [severity]


def test_a_fallback_is_not_renamed_with_its_import_and_a_version_of_data_is_no_guard(acme):
    program = """
        import sys
        from acme import grab
        if sys.version_info < (3, 9): grab(1)
        if message.version < 2: grab(2)
        """
    expected = code(program).replace("import grab", "import grab, take").replace("grab(2)", "take(2)")
    assert fix(acme, {"app.py": program})["app.py"] == expected


@pytest.mark.parametrize(
    ("body", "grade"),
    [
        ("if key in self.seen: return\n        acme.get(key)\n        self.seen.add(key)", "review"),
        ("if key in seen: return\n        acme.get(key)\n        seen[key] = 1", "review"),
        ("self.total += acme.get(key)", "review"),
        ("mine = set()\n        if key in mine: return\n        acme.get(key)\n        mine.add(key)", "safe"),
        ("self.last = acme.get(key)", "safe"),
    ],
)
def test_an_await_between_a_read_and_a_write_needs_review(acme, body, grade):
    program = f"import acme\nseen = {{}}\nclass A:\n    async def send(self, key):\n        {body}\n"
    assert [found["fix"] for found in acme.check("app.py", program)] == [grade]


def test_joined_t_strings_do_not_crash_a_rewrite(neko):
    program = """
        from plugin.sdk.plugin import NekoPluginBase
        class P(NekoPluginBase):
            def f(self, x):
                self.push_message(content="a", metadata={"b": t"{x}" t"c"})
        """
    neko.write("main.py", program)
    assert neko.run("fix", "--review").err == ""
