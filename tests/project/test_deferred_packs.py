"""A built-in pack about one package is only loaded for a project that may use it."""

import pytest

from lastcall.workspace.packs import DeferredPack, built_in_packs
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace

LOCK = '[[package]]\nname = "{}"\nversion = "4.2"\n'


@pytest.mark.parametrize(
    ("files", "loaded"),
    [
        ({"main.ts": "import 'django';"}, set()),
        ({"main.py": "import os", "uv.lock": LOCK.format("flask")}, {"python"}),
        ({"main.py": "import os", "uv.lock": LOCK.format("Django")}, {"python", "django"}),
        ({"main.py": "import os", "requirements.txt": "django"}, {"python", "django"}),
        ({"main.py": "import django"}, {"python", "django"}),
    ],
)
def test_which_packs_are_loaded(project, files, loaded):
    main, *_ = [project.write(name, text) for name, text in files.items()]
    packs = built_in_packs.__wrapped__()
    Workspace(Options(), packs=packs).analyse(main)
    assert {pack.name for pack in packs if isinstance(pack, DeferredPack) and "rules" in vars(pack)} == loaded
