"""Generated JavaScript programs of several modules print the same under Node after a fix."""

import subprocess
from random import Random

import pytest
from hypothesis import settings

from fixes.libraries import filled, fix

pytestmark = pytest.mark.node

LIBRARY = {
    "package.json": '{"exports": {".": "./index.js", "./*": "./*.js"}}',
    "index.js": "exports.take = exports.grab = (x) => [x];\nexports.wrap = (value) => ({ value });\n"
    "exports.shout = require('./text.js').loud;\nexports.other = 1;",
    "text.js": "exports.loud = (s) => s.toUpperCase();",
    "new.js": "exports.slug = (s) => s.toLowerCase();",
    "old.js": "exports.slug = require('./new.js').slug;",
}
# Each way to a function of the library: the statement, and how code then spells the function.
LAZY_WAYS = [
    ("const { grab } = require('kit')", "grab"),
    ("const { other, shout: yell } = require('kit')", "yell"),
    ("let { wrap } = require('kit')", "wrap"),
    ("var kit = require('kit')", "kit.shout"),
    ("const lib = require('kit'), one = 1", "lib.wrap"),
    ("const cry = require('kit').shout", "cry"),
    ("const { slug } = require('kit/old')", "slug"),
    ("", "require('kit').shout"),
]
WAYS = [
    ("import { grab } from 'kit'", "grab"),
    ("import { shout /* note */, other } from 'kit'", "shout"),
    ("import whole, { wrap } from 'kit'", "wrap"),
    ("import { shout as yell } from 'kit'", "yell"),
    ("import * as kit from 'kit'", "kit.shout"),
    ("import lib from 'kit'", "lib.grab"),
    ("import { slug } from 'kit/old'", "slug"),
    ("const { shout: cry } = await import('kit')", "cry"),
]
# IMPORT and F are one of the ways above. NAME is a name that some fix would like to use.
USES = [
    "IMPORT\nshow(F('Ab'))",
    "IMPORT; show(`${F('Ab')}`)",
    "IMPORT\nshow(1)\nF('Ab').toString()",
    "IMPORT\nshow(['Ab'].map(F), { WORD }.WORD === WORD)",
    "IMPORT\nshow(['Ab'].map((NAME) => F(NAME)))",
    "IMPORT\n{ const NAME = 'Ab'; show(F(NAME)) }",
    "IMPORT\ntry { throw 'Ab' } catch (NAME) { show(F(NAME)) }",
    "IMPORT\nshow(new (class { NAME = F; value = F('Ab') })().value)",
    "IMPORT\nshow(F?.('Ab'), typeof F)",
    "IMPORT\nfunction NAME() { return F('Ab') }\nshow(NAME())",
    "IMPORT\nshow(F('Ab')) // lastcall: ignore[kit]\nshow(F('c'))",
]
LAZY_USES = [*USES, "function f(NAME) {\n  IMPORT\n  return F(NAME)\n}\nshow(f('Ab'))"]
NAMES = ["take", "loud", "value", "spare"]
# The file, its ways and uses, how it exports WORD, and how main.mjs then takes that.
MODULES = [
    ("a.cjs", LAZY_WAYS, LAZY_USES, "module.exports = { WORD }", "import a from './a.cjs'\nshow(a.F('Ab'))"),
    ("b.mjs", WAYS, USES, "export { WORD }", "import * as b from './b.mjs'\nshow(b.F('Ab'))"),
    ("c.mjs", WAYS, USES, "export default { WORD }", "import c from './c.mjs'\nshow(c.F('Ab'))"),
]


def program(random):
    files = {"main.mjs": "export { shout } from 'kit'\n"}
    for name, ways, uses, export, taking in MODULES:
        statements, names = ["const show = console.log"], random.sample(NAMES, 3)
        for imported, function in random.sample(ways, random.randint(1, 3)):
            use, word = random.choice(uses), function.partition(".")[0].partition("(")[0]
            statements.append(filled(use, IMPORT=imported, F=function, WORD=word, NAME=names.pop()))
        if imported and "function f" not in use and random.random() < 0.5:
            statements.append(filled(export, WORD=word))
            files["main.mjs"] += filled(taking, F=function).replace("show", "console.log") + "\n"
        files["main.mjs"] += f"import './{name}'\n"
        files[name] = "\n".join(statements) + "\n"
    return files


def printed():
    done = subprocess.run(["node", "main.mjs"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("seed", range(settings().max_examples // 2))
def test_a_program_prints_the_same_after_its_safe_fixes(kit, seed):
    files = program(Random(seed))
    for name, text in (files | {f"node_modules/kit/{name}": text for name, text in LIBRARY.items()}).items():
        kit.write(name, text)
    before = printed()
    after = fix(kit, files)
    assert printed() == before
    assert after != files
