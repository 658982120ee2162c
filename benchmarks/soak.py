"""`make soak`: one server lives through many edits, while pip installs and removes packages and git switches branches.

The server has a target, and runs are recorded meanwhile.
It passes if the server's memory stays flat, and its diagnostics end equal to a fresh `lastcall check`. Linux only.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from support.project import TODAY, in_register
from support.wire import SERVER, Wire

MAX_GROWTH = 1.1
SETTLE_SECONDS = 180
LINES = {
    ".py": ["acme.fetch()", "acme.load()", "client.close()", "x = acme.Client()", "# 🦞 a comment", "print(client)"],
    ".ts": ['api.on("deactivate", stop);', "S.getSessionEntry(t);", "oldParse(text);", "// 🦞 a comment", "log(api);"],
}
WARN = '    warnings.warn("{} will be removed in 3.0.", DeprecationWarning, stacklevel=2)\n'
# Only a run shows this warning.
PRICE = f"def price(amount):\n  if isinstance(amount, float):\n{WARN.format('A float')}"
RELEASES = {
    "1.0": "def fetch(): ...\ndef load(): ...\nclass Client:\n  def close(self): ...\n",
    "2.0": f"import warnings\ndef fetch():\n{WARN.format('fetch')}def load(): ...\n"
    f"class Client:\n  def close(self):\n{WARN.format('close')}",
    "2.5": f"import warnings\ndef fetch():\n{WARN.format('fetch')}def load():\n{WARN.format('load')}"
    "class Client:\n  def close(self): ...\n",
}
TARGET = "def load(): ...\nclass Client: ...\ndef price(amount): ...\n"


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def git(root, *arguments):
    return run("git", "-c", "user.name=soak", "-c", "user.email=soak@example.invalid", *arguments, cwd=root)


def source(suffix, chance):
    body = "\n".join(chance.choices(LINES[suffix], k=60))
    if suffix == ".py":
        return f"import acme\nclient = acme.Client()\n{body}\n"
    return f'import {{ oldParse }} from "parser";\n{in_register(body)}'


def make_project(root, chance):
    """Two branches, which differ in some files and each lack others."""
    (root / ".gitignore").write_text(".venv\nnode_modules\n.lastcall\n")
    (root / "pyproject.toml").write_text('[project]\nname = "shop"\ndependencies = ["acme"]\n')
    (root / "package.json").write_text('{"type": "module", "openclaw": {"extensions": ["./m2.ts"]}}')
    (root / "openclaw.plugin.json").write_text('{"id": "shop", "activation": {"onStartup": true}}')
    (root / "main.py").write_text("import json\nimport acme\nacme.price(json.loads('1.5'))\n")
    for folder in (root, root.parent / "next"):
        folder.mkdir(exist_ok=True)
        run(sys.executable, "-m", "venv", "--without-pip", ".venv", cwd=folder)
    install(root.parent / "next", "3.0")
    git(root, "init", "--quiet")
    for branch, numbers in (("one", range(10)), ("two", range(2, 12))):
        git(root, "switch", "--quiet", "--create", branch)
        for old in root.glob("m[0-9]*"):
            old.unlink()
        for path in (root / f"m{number}{suffix}" for number in numbers for suffix in LINES):
            path.write_text(source(path.suffix, chance), "utf-8")
        git(root, "add", "--all")
        git(root, "commit", "--quiet", "--message", branch)


def install(root, version):
    """A version of the Python library, and one of the npm package. None removes both."""
    pip = [sys.executable, "-m", "pip", "--python", root / ".venv/bin/python", "--quiet"]
    package = root / "node_modules/parser"
    if package.exists():
        package.rename(root.parent / f"parser-{time.monotonic_ns()}")
    if version is None:
        run(*pip, "uninstall", "--yes", "acme", cwd=root)
        return
    wheel = root.parent / f"acme-{version}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr(
            "acme/__init__.py", TARGET if version == "3.0" else f"{RELEASES[version]}import warnings\n{PRICE}"
        )
        archive.writestr(
            f"acme-{version}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: acme\nVersion: {version}\n"
        )
        archive.writestr(f"acme-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"acme-{version}.dist-info/RECORD", "")
    run(*pip, "install", "--no-index", wheel, cwd=root)
    staged = root.parent / "staged"
    staged.mkdir()
    tag = "" if version == "1.0" else f"/** @deprecated Since {version}. */\n"
    (staged / "package.json").write_text(json.dumps({"name": "parser", "version": f"{version}.0"}))
    (staged / "index.d.ts").write_text(f"{tag}export declare function oldParse(text: string): void;\n")
    package.parent.mkdir(exist_ok=True)
    staged.rename(package)


def record(root):
    """The run fails while the library is not installed."""
    subprocess.run([*SERVER, "record", "--", ".venv/bin/python", "main.py"], cwd=root, capture_output=True)


def flags(root):
    return ["--today", TODAY, "--target-environment", root.parent / "next/.venv"]


def replace_line(wire, uri, number, text):
    """And waits for the diagnostics."""
    wire.edit(uri, wire.index(uri, number, 0), wire.index(uri, number + 1, 0) - 1, text)
    wire.diagnostics(uri)


def look_at(wire, uri, number):
    position = {"line": number, "character": 7}
    params = {"textDocument": {"uri": uri}, "position": position, "context": {"diagnostics": []}}
    for method in ("hover", "codeAction"):
        answer = wire.ask(f"textDocument/{method}", params | {"range": {"start": position, "end": position}})
        assert "result" in answer, answer


def save(wire, root, uri):
    (root / uri.rpartition("/")[2]).write_text(wire.texts[uri], "utf-8")
    wire.notify("textDocument/didSave", {"textDocument": {"uri": uri}})


def shown(wire):
    return {
        (uri.rpartition("/")[2], *each["range"]["start"].values(), each.get("code"), each["message"])
        for uri, params in list(wire.published.items())
        for each in params["diagnostics"]
    }


def switch_branch(wire, root, chance):
    """As an editor does, which reloads or closes its tabs and reports the changed files."""
    git(root, "switch", "--quiet", "--force", "two" if git(root, "branch", "--show-current") == "one\n" else "one")
    git(root, "clean", "--quiet", "--force")
    for uri in list(wire.texts):
        wire.close_document(uri)
    wire.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": (root / "m2.py").as_uri(), "type": 2}]})
    for suffix in LINES:
        for path in chance.sample(sorted(root.glob(f"m[0-9]*{suffix}")), 2):
            wire.open(path.as_uri(), path.read_text("utf-8"))


def checked(root):
    command = [*SERVER, "check", "--format", "json", "--exit-zero", "--no-cache", *flags(root)]
    found = json.loads(run(*command, cwd=root))["findings"]
    return {(each["path"], each["line"] - 1, each["column"] - 1, each["rule"], each["message"]) for each in found}


def soak(root, edits, chance):
    make_project(root, chance)
    wire, memory = Wire(arguments=["serve", *flags(root)], answers={}), []
    wire.initialize(rootUri=root.as_uri(), capabilities={"general": {"positionEncodings": ["utf-32"]}})
    for count in range(edits):
        if count % 400 == 0:
            switch_branch(wire, root, chance)
        if count % 250 == 0:
            install(root, [*RELEASES, None][count // 250 % 4])
        if count % 750 == 100:
            record(root)
        uri, number = chance.choice(sorted(wire.texts)), chance.randrange(4, 60)
        whole = chance.choice(LINES[Path(uri).suffix])
        replace_line(wire, uri, number, whole[: chance.randrange(len(whole))] if count % 20 == 0 else whole)
        if count % 20 == 0:
            replace_line(wire, uri, number, whole)
            look_at(wire, uri, number)
        if count % 100 == 50:
            save(wire, root, uri)
            # A pause in the typing, in which the background work starts.
            time.sleep(0.4)
        if (count + 1) % (edits // 10) == 0:
            memory.append(wire.megabytes())
            print(f"{count + 1:>6} edits: {memory[-1]:.1f} MB", flush=True)
    for uri in wire.texts:
        save(wire, root, uri)
    # Nobody tells the server of these two.
    install(root, "2.0")
    record(root)
    expected, deadline = checked(root), time.monotonic() + SETTLE_SECONDS
    while (found := shown(wire)) != expected and time.monotonic() < deadline:
        time.sleep(1)
    wire.close()
    for name, extra in (("Only the server has", found - expected), ("Only check has", expected - found)):
        for each in sorted(extra, key=str)[:10]:
            print(name, each)
    libraries = sorted({rule.partition("/")[0] for *_, rule, _ in expected})
    has_all_kinds = all(any(words in each[-1] for each in expected) for words in ("Would break", "seen in a run"))
    growth = memory[-1] / memory[1]
    print(f"The server has {len(found)} findings and check {len(expected)}, in {', '.join(libraries)}.")
    print(f"Memory is {growth:.2f} times what it was after a fifth of the edits.")
    return found == expected and libraries == ["acme", "openclaw", "parser"] and has_all_kinds and growth <= MAX_GROWTH


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
        project = Path(folder, "shop").resolve()
        project.mkdir()
        sys.exit(0 if soak(project, arguments.edits, random.Random(arguments.seed)) else 1)
