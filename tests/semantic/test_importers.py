"""Who imports a file, or may do so."""

import pytest

from lastcall.model import LastcallError


@pytest.mark.parametrize(
    "text",
    [
        "import os, app.store as s",
        "from app import (  # (note)\r\n    other,\r\n    store,\r\n)",
        "from app import other, \\\n    store",
        "def f():\n    from .store import label",
        "if x: from . import store",
        "importlib.import_module('app.store')",
        "importlib.import_module(name)",
        "from installed_as.store import label",
    ],
)
def test_python(tree, text):
    tree.write({"app/store.py": "", "app/main.py": text, "app/other.py": "import os\nfrom app import main\nstore = 1"})
    assert tree.importers("app/store.py") == ["app/main.py"]


@pytest.mark.parametrize(
    "text",
    ['import "./store.js";', 'require("./STORE");', 'import "@/db";', 'import "alias/store";', "import(name);"],
)
def test_scripts(tree, text):
    tree.write({"store.ts": "", "main.ts": text, "other.ts": 'import "./main.js"; import "kit"; let store;'})
    assert tree.importers("store.ts") == ["main.ts"]


def test_a_file_that_cannot_be_read_blocks_only_what_it_names(tree):
    tree.write({"store.ts": "", "cart.ts": "", "old.ts": '// café\nimport "./store";'.encode("latin-1")})
    assert tree.importers("cart.ts") == []
    with pytest.raises(LastcallError, match=r"`old\.ts` may hold a caller"):
        tree.importers("store.ts")


def test_changed_new_and_deleted_files_are_noticed(tree):
    tree.write({"store.ts": "", "a.ts": ""})
    assert tree.importers("store.ts") == []
    tree.write({"a.ts": 'import "./store";', "deep/b.ts": 'import "../store";'}).refresh()
    assert tree.importers("store.ts") == ["a.ts", "deep/b.ts"]
    (tree.root / "a.ts").unlink()
    tree.refresh()
    assert tree.importers("store.ts") == ["deep/b.ts"]


def test_the_root_of_a_project_outside_a_repository(tree):
    (tree.root / ".git").rmdir()
    tree.write(["a/pyproject.toml", "a/b/package.json", "c/pkg/__init__.py", "c/pkg/sub/__init__.py"])
    roots = [tree.shown(tree.environment.project_root(tree.root / name)) for name in ("a/b/src", "c/pkg/sub", "d")]
    assert roots == ["a", "c", "d"]
