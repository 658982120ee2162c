"""Two small libraries with their packs, and a way to run a Python program against the first."""

import io
import re
import sys
from contextlib import redirect_stdout
from importlib import import_module, invalidate_caches
from unittest import mock

SITE = ".venv/lib/python3.11/site-packages"
HEAD = 'format = 1\nname = "{}"\nlanguage = "{}"\ndefaults = {{ fix = "safe", message = "$name is going." }}\n'

ACME = {
    ".venv/pyvenv.cfg": "version = 3.11.0\n",
    f"{SITE}/acme/__init__.py": """
        def take(x): return ("taken", x)
        def grab(x): return take(x)
        def lookup(table, key): return table[key]
        def user_of(table): return lookup(table, "user")
        def single(x): return {x}
        def nap(ms): return ms / 1000
        def doze(seconds): return seconds
        def each(items): return [v for v in range(2) for _ in items]
        def shout(s): return s.upper()
        __version__ = "2.0"
        """,
    f"{SITE}/acme-2.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: acme\nVersion: 2.0\n",
    f"{SITE}/acme/helpers.py": "def slug(s): return s.lower()\ndef loud(s): return s.upper()\n",
    f"{SITE}/acme/utils.py": "from acme.helpers import slug\n",
    f"{SITE}/legacy.py": "from acme.helpers import slug\n",
    ".lastcall/acme/pack.toml": HEAD.format("acme", "python")
    + """rule = [
        { id = "grab", symbol = "acme#grab", rename = "acme#take" },
        { id = "shout", symbol = "acme#shout", rename = "acme.helpers#loud" },
        { id = "utils", module = "acme.utils", rename = "acme.helpers" },
        { id = "legacy", module = "legacy", rename = "acme.helpers" },
        { id = "user-of", symbol = "acme#user_of", template = 'lookup($0, "user")', imports = "acme#lookup" },
        { id = "single", symbol = "acme#single", template = "{$0}" },
        { id = "nap", symbol = "acme#nap", template = "doze($0 / 1000)", imports = "acme#doze" },
        { id = "each", symbol = "acme#each", template = "[v for v in range(2) for _ in $0]" },
        { id = "sleep", symbol = "time#sleep", rename = "acme#doze" },
        { id = "get", symbol = "acme#get", rename = "acme#fetch", await = true },
    ]""",
}

KIT = {
    "package.json": '{"name": "app", "type": "module", "dependencies": {"kit": "^2.0.0"}}',
    ".lastcall/kit/pack.toml": HEAD.format("kit", "typescript")
    + """rule = [
        { id = "grab", symbol = "kit#grab", rename = "kit#take" },
        { id = "shout", symbol = "kit#shout", rename = "kit/text#loud" },
        { id = "box", symbol = "kit#Box", rename = "kit#box" },
        { id = "card", symbol = "kit#Card", rename = "kit#Panel" },
        { id = "old", module = "kit/old", rename = "kit/new" },
        { id = "option", symbol = "kit#Options.wait", rename = "timeout" },
        { id = "prop", symbol = "kit#Panel", arg = "isOpen", rename = "open" },
        { id = "size", symbol = "kit#Panel", arg = "size", equals = "s", set_code = "1" },
        { id = "wrap", symbol = "kit#wrap", template = "{ value: $0 }" },
        { id = "get", symbol = "kit#get", rename = "kit#fetch", await = true },
        { id = "now", symbol = "globalThis#escape", rename = "kit#encode" },
    ]""",
}


def filled(template, **values):
    """A value of several lines is indented as its placeholder is."""
    return re.sub(
        rf"( *)\b({'|'.join(values)})\b",
        lambda found: found[1] + values[found[2]].replace("\n", f"\n{found[1]}"),
        template,
    )


def printed(root):
    """What main.py prints. It runs in this process, which is quicker, and leaves no module behind."""
    folders, out = [str(root), str(root / SITE)], io.StringIO()
    invalidate_caches()
    with (
        mock.patch.object(sys, "path", [*folders, *sys.path]),
        mock.patch.object(sys, "dont_write_bytecode", True),
        mock.patch.dict(sys.modules),
        redirect_stdout(out),
    ):
        import_module("main")
    return out.getvalue()


def fix(project, files, *flags):
    """Writes the files, fixes them and gives their new texts. A main.py must print what it did."""
    for name, text in files.items():
        project.write(name, text)
    before = printed(project.root) if "main.py" in files else None
    outcome = project.run("fix", *flags)
    assert outcome.status in (0, 1), outcome.err
    if before is not None:
        assert printed(project.root) == before
    return {name: project.read(name) for name in files}
