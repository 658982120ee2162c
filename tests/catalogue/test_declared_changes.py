"""What a pack's author can declare, and the mistakes that the loader names."""

import pytest

from support.project import code, in_register

OWN = ".lastcall/acme/pack.toml"


def own_rule(project, language, keys):
    head = f'format = 1\nname = "acme"\nlanguage = "{language}"\n[[rule]]\nid = "old"\nmessage = "Old."\n'
    project.write(OWN, head + code(keys))


def test_a_name_that_two_fixes_want_is_imported_once(project):
    own_rule(project, "typescript", 'symbol = "dom#draw"\ntemplate = "root($0).draw()"\nimports = "dom/client#root"')
    before = 'import * as dom from "dom";\nimport { draw } from "dom";\ndom.draw(a);\ndraw(b);\n'
    assert project.fixed("a.ts", before, "--review") == (
        'import { root } from "dom/client";\nroot(a).draw();\nroot(b).draw();\n'
    )


def test_two_names_from_one_module_share_a_line(project):
    own_rule(project, "python", 'symbol = "acme.client#fetch"\nrename = "acme.users#get"\nfix = "safe"')
    before = "import acme.client\nfrom acme.client import fetch as load\nload(1)\nacme.client.fetch(2)\n"
    assert project.fixed("a.py", before) == "from acme.users import get, get as load\nload(1)\nget(2)\n"


def test_a_value_is_not_imported_beside_its_own_type_import(project):
    own_rule(project, "typescript", 'symbol = "old#Store"\nrename = "new#Store"\nfix = "safe"')
    text = 'import type { Store } from "new";\nimport * as old from "old";\nnew old.Store();\n'
    assert project.fixed("a.ts", text, "--review") == text


def test_a_method_of_an_own_class_is_renamed_unless_a_subclass_overrides_it(project):
    own_rule(project, "python", 'symbol = "acme#Model.dict"\nrename = "dump"\nfix = "safe"')
    text = "from acme import Model\nclass User(Model):\n    def show(self): return self.dict()\nModel().dict()\n"
    assert [found["fix"] for found in project.check("a.py", text)] == ["safe", "safe"]
    project.write("b.py", "from a import User\nclass Admin(User):\n    def dict(self): return {}\n")
    assert project.findings("a.py")[0]["fix"] is None


def test_a_rewritten_call_takes_its_guard_along(openclaw):
    body = "const { config } = api.runtime;\nif (!config?.%s) return;\nqueue.then(() => config.%s);"
    before = in_register(body % ("writeConfigFile", "writeConfigFile(next)"))
    call = 'replaceConfigFile({ nextConfig: next, afterWrite: { mode: "auto" } })'
    assert openclaw.fixed("index.ts", before, "--review") == in_register(body % ("replaceConfigFile", call))


def test_a_call_whose_guard_cannot_follow_is_left(project):
    own_rule(project, "typescript", 'symbol = "dom#draw"\ntemplate = "paint($0)"\nimports = "dom/client#paint"')
    text = 'import * as dom from "dom";\nif (dom.draw) dom.draw(a);\n'
    assert project.fixed("a.ts", text, "--review") == text


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('symbol = "m#f"\nrename = "n.g"', 'write "module#Name"'),
        ('symbol = "m#fetch"\nrename.fetsh = "get"', 'none of the rule\'s symbols. Did you mean "fetch"?'),
        ('symbol = "m#f()"', "can never match"),
        ('symbol = "m#f"\n[[rule.test]]\nclean = "f"\nfix = "safe"', 'Unknown key "fix". It belongs to another table'),
        ('symbol = "m#f"\n[[rule.test]]\nclean = "f"\ngrad = "safe"', 'Did you mean "grade"?'),
        ('symbol = "m#f"\n[[rule.case]]\nfix = "always"', "'always' is not one of 'review', 'safe'"),
        ('module = "m"\nrename = "m/*"', "needs a catalogue.json"),
    ],
)
def test_a_mistake_in_a_rule_is_named(project, keys, cause):
    own_rule(project, "python", keys)
    project.write("a.py", "")
    outcome = project.run("check")
    assert outcome.status == 2
    assert cause in outcome.err


def test_a_pack_without_a_folder_of_its_own_is_told_where_to_go(project):
    project.write(".lastcall/pack.toml", "format = 1")
    project.write("a.py", "")
    assert ".lastcall/NAME/pack.toml" in project.run("check").err
