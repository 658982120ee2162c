import shutil

import pytest

from support.neko import rules
from support.project import REPOSITORY

MANIFEST = "plugin.toml"
PLUGIN = '[plugin]\nid = "acme"\nentry = "acme:Acme"\n'
DOTTED = 'plugin.id = "acme"\nplugin.entry = "acme:Acme"\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{PLUGIN}'type' = 'script'\n", f"{PLUGIN}'type' = 'plugin'\n"),
        (f'{DOTTED}plugin.type = "script"\n', f'{DOTTED}plugin.type = "plugin"\n'),
        (f'{DOTTED}plugin.host.plugin_id = "main"\n', DOTTED),
        (f'{PLUGIN}[ plugin . "host" ]\nplugin_id = "main"\n', PLUGIN),
        ('plugin = { id = "a", host = { plugin_id = "m" }, entry = "a:A" }\n', 'plugin = { id = "a", entry = "a:A" }\n'),
        (f'\ufeff{PLUGIN}type = "script"\nhost.prefix = "猫"\n'.replace("\n", "\r\n"), f'\ufeff{PLUGIN}type = "plugin"\n'.replace("\n", "\r\n")),
    ],
)  # fmt: skip
def test_every_spelling_is_fixed_after_review(project, before, after):
    assert project.fixed(MANIFEST, before.encode()) == before
    assert project.fixed(MANIFEST, before.encode(), "--review") == after


def test_a_half_typed_line_hides_nothing_above_it(project):
    project.write(MANIFEST, f'{PLUGIN}type = "extension"\nname = \n')
    outcome = project.run("check")
    assert "neko/extension-type" in outcome.out
    assert "Not valid TOML" in outcome.err


def test_a_script_plugin_whose_entry_is_a_file(project):
    assert rules(project.check(MANIFEST, '[plugin]\nid = "a"\ntype = "script"\nentry = "main.py"\n')) == ["script-type"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("other.toml", f'{PLUGIN}type = "script"\n'),
        (MANIFEST, '[plugin]\nname = "a"\ntype = "script"\n'),
        (MANIFEST, f'{PLUGIN}[[plugin.ui]]\ntype = "script"\nhost = "a"\n'),
    ],
)
def test_look_alikes(project, name, text):
    project.write(name, text)
    assert project.findings() == []


def test_the_example_migrates_completely(project):
    shutil.copytree(REPOSITORY / "examples" / "neko-reminder", project.root, dirs_exist_ok=True)
    assert project.findings()
    assert project.run("fix", "--review").status == 0
    assert project.findings() == []
    compile(project.read("__init__.py"), "__init__.py", "exec")
