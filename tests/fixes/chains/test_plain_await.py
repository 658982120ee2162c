"""The await in a function that is async already."""

import pytest

from fixes.chains import marked

# Each stands in an async function, where `S` is the SDK's module.
SAFE = [
    "const e = «await »GET(t);",
    "const id = «(await »GET(t)«)»?.sessionId;",
    "const id = «(await »GET(t)«)».sessionId;",
    'const id = «(await »GET(t)«)»["id"];',
    "const id = «(await »GET(t)«)»?.[key];",
    "use(«(await »GET(t)«)»());",
    "use(«(await »GET(t)«)»`text`);",
    "use(«(await »GET(t)«)» ** 2, 2 ** «await »GET(t));",
    "use(new («await »GET(t))(), new («(await »GET(t)«)».Kind)());",
    "use(!«await »GET(t), typeof «await »GET(t), -«await »GET(t), ...«await »GET(t));",
    "use(«await »GET(t) ?? 1, «await »GET(t) ? 1 : 2, key in «await »GET(t));",
    "use(`${«await »GET(t)}`, { [«await »GET(t)]: «await »GET(u) });",
    "use((«await »GET(t)).id, «await »GET(«(await »GET(t)«)».parent));",
    "use(await GET(t), await (GET(t)), (await GET(t)).id);",
    "use(await «(await »GET(t)«)».load());",
    "use(«await »S.GET(t), «await »S?.GET(t), «await »S.GET?.(t), «(await »S?.GET(t)«)»?.id);",
    "use(«await »(S.GET)(t));",
    "const { id = «await »GET(u) } = «await »GET(t);",
    "for (const key of «await »GET(t)) delete «(await »GET(key)«)».id;",
    "class A extends «(await »GET(t)«)» {}",
    "let n = 0; n += «await »GET(t);",
    "return« await »(S).GET(t);",
    "const e = /* a */ «(await »GET(/* b */ t)«)» // c\n  .id;",
    "const f = async function* () { yield «await »GET(t); };",
    "const a = b\n«await »GET(t)",
    "const a = b\n«;(await »GET(t)«)».touch()",
    "const a = b // c\n/* d */ «;(await »GET(t)«)».touch()",
    "const a = function () {}\n«;(await »GET(t)«)».id = 1",
    "if (a) b()\n«;(await »GET(t)«)».touch()",
    "do {} while (a)\n«;(await »GET(t)«)».touch()",
    "a();\n«(await »GET(t)«)».touch()",
    "if (a) {}\n«(await »GET(t)«)».touch()",
    "if (a)\n  «(await »GET(t)«)».touch()\nelse\n  «(await »GET(u)«)».touch()",
    "switch (a) {\n  case 1:\n    «(await »GET(t)«)».touch()\n    «;(await »GET(u)«)».touch()\n}",
]
SAFE_WITH_TYPES = [
    "use(«(await »GET(t)«)»!, «(await »GET(t)«)»!.id, «await »GET(t) as Entry, («await »GET(t) as Entry).id);",
    "use(<Entry>«await »GET(t), «await »GET(t) satisfies Entry, await (GET(t) as Entry), «await »S!.GET!(t));",
    "use(«await »GET<Entry>(t), «(await »GET<Entry>(t)«)».id, await GET<Entry>(t));",
    "use(await «(await »GET<Entry>(t)«)».load());",
    "use(a && «(await »GET(t)«)»!.id, !«(await »GET(t)«)»!.id, a + «(await »GET(t)«)»!, a && «await »S!.GET(t));",
    "use(await GET(t)!, !await «(await »GET(t)«)»!.load());",
    "type A = B\n«;(await »GET(t)«)».touch()",
]
REVIEW = [
    "use(«(await »S?.GET(t)«)?».id);",
    "use(«(await »S.GET?.(t)«)?.»[0]);",
    "use(«(await »S?.GET(t)«)» // c\n  «?».id.length);",
    "use(«(await »S!?.GET(t)«)»!«?».id);",
    "total += «(await »GET(t)«)».tokens;",
    "this.total = this.total + «await »GET(t);",
    "keys.forEach(async (key) => { found.push(«await »GET(key)); });",
    "const e = «await »GET(t); await S.upsertSessionEntry(e);",
    "use(«await »GET(...args));",
]
NONE = [
    "class A { e = GET(t); }",
    "class A { static { GET(t); } }",
    "class A { [GET(t)]() {} }",
    "const f = async (e = GET(t)) => e;",
    "enum E { A = GET(t) }",
    "@GET(t) class A {}",
    "use(new GET(t));",
    "use(GET`text`);",
    "use(keys.map(GET));",
    "use(GET.call(null, t));",
    "return keys.filter((key) => GET(key));",
    "use(GET(t) +);",
]


def sample(body):
    imports = f'import * as S from "{marked.STORE}";\n' * ("S" in body)
    if "GET" in body.replace(".GET", ""):
        imports += marked.IMPORT
    return f"{imports}export async function f(t) {{\n{body}\n}}\n".replace("GET", "getSessionEntry«Async»")


@pytest.mark.parametrize(
    ("name", "body"), [*(("a.js", body) for body in SAFE), *(("a.ts", body) for body in SAFE + SAFE_WITH_TYPES)]
)
def test_safe(openclaw, name, body):
    text = sample(body).replace("\n", "\r\n" if name == "a.js" else "\n")
    assert openclaw.fixed(name, marked.before(text).encode()) == marked.after(text)


@pytest.mark.parametrize("body", REVIEW)
def test_review(openclaw, body):
    text = sample(body)
    assert openclaw.fixed("a.ts", marked.before(text)) == marked.before(text)
    assert openclaw.fixed("a.ts", marked.before(text), "--review") == marked.after(text)


@pytest.mark.parametrize("body", NONE)
def test_no_fix(openclaw, body):
    findings = openclaw.check("a.ts", marked.before(sample(body)))
    assert {finding["fix"] for finding in findings} == {None}


@pytest.mark.parametrize(
    ("name", "kind", "fix"),
    [("a.mjs", "commonjs", "review"), ("a.js", "module", "review"), ("a.js", None, None), ("a.cjs", "module", None)],
)
def test_top_level_needs_an_es_module(project, name, kind, fix):
    project.write("package.json", f'{{"openclaw": {{}}, "type": "{kind}"}}')
    [finding] = project.check(name, f'// import nothing\nrequire("{marked.STORE}").getSessionEntry(t);\n')
    assert finding["fix"] == fix
