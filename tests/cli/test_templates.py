"""Rules that rewrite a call from a template."""

import pytest

IMPORT = 'import { parse } from "url";\n'


def with_template(project, template):
    rule = f'id = "parse"\nsymbol = "url#parse"\ntemplate = "{template}"\nfix = "safe"\nmessage = "Use URL."\n'
    project.write(".lastcall/node/pack.toml", f'format = 1\nname = "node"\nlanguage = "typescript"\n[[rule]]\n{rule}')
    return project


def test_the_import_offers_the_fix_of_its_uses(project):
    text = f"{IMPORT}use(parse(a), parse(b).host);\n"
    assert [found["fix"] for found in with_template(project, "new URL($0)").check("a.ts", text)] == ["safe"] * 3
    assert project.fixed("a.ts", text) == "use(new URL(a), (new URL(b)).host);\n"


def test_a_rewrite_does_not_join_the_line_before_it(project):
    fixed = with_template(project, "new URL($0)").fixed("a.ts", f"{IMPORT}start()\nparse(a).go()\n")
    assert fixed == "start()\n;(new URL(a)).go()\n"


def test_a_template_may_keep_the_old_function(project):
    with_template(project, "parse($0, true)")
    assert project.fixed("a.ts", f"{IMPORT}parse(a);\n") == f"{IMPORT}parse(a, true);\n"


@pytest.mark.parametrize(
    ("template", "use", "reason"),
    [
        ("new URL($0)", "function f(URL) { parse(URL); }", "`URL`, which means something else here"),
        ("new URL($0)", "parse(a, true);", "does not have the arguments"),
    ],
)
def test_check_says_why_there_is_no_fix(project, template, use, reason):
    assert with_template(project, template).fixed("a.ts", IMPORT + use, "--review") == IMPORT + use
    assert reason in project.run("check").out


def test_a_guard_on_the_old_name_needs_review(project):
    text = 'import * as url from "url";\nif (url.parse) url.parse(a);\n'
    assert with_template(project, "new URL($0)").fixed("a.ts", text) == text
