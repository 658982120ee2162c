"""Puts one use from a rule's example into the surroundings in which a fix is most likely to go wrong.

A program's app.py holds the use, and its main.py leaves what it saw in `result`. In a context, SETUP is the example's
imports and assignments, USE the use and NEW a name that its fix writes. For a method, OBJECT is what it is called on,
BASE its class, and OLD(ARGUMENTS) the call.
"""

import ast
import re
from textwrap import dedent

from fixes.libraries import filled
from lastcall.syntax.document import span_of

# What an argument is replaced with.
VALUES = ["None", "True", "3", "2.5", '"abc"', 'b"abc"', "[]", "(1, 2)"]

_SEEN = "import app\nresult = app.result"
_METHOD = """
    SETUP
    class Own(BASE):
        def run_it(self):
            {}
    def made(kind):
        thing = OBJECT
        thing.__class__ = kind
        return thing
    """
_RUN = """
    import app
    class Heir({}):
        {}
    thing = app.made(Heir)
    result = thing.run_it(), vars(thing)
    """
_HANDED_IN = "SETUP\ndef use(thing: BASE):\n    RETURN thing.OLD(ARGUMENTS)"


def _in_method(call, heir="pass", bases="app.Own"):
    return {"app.py": _METHOD.format(f"RETURN {call}"), "main.py": _RUN.format(bases, heir)}


OF_ANY_USE = {
    "alone": {"app.py": "SETUP\nUSE", "main.py": _SEEN},
    "before a star import": {
        "app.py": "SETUP\nfrom other import *\nUSE",
        "other.py": "NEW = None",
        "main.py": _SEEN,
    },
}
OF_FUNCTIONS = {
    "patched where it is used": {
        "app.py": "SETUP\ndef use():\n    RETURN CALLEE(ARGUMENTS)",
        "main.py": """
            from unittest import mock
            import app
            with mock.patch("app.CALLEE") as patched:
                app.use()
            result = [tuple(each) for each in patched.call_args_list]
            """,
    },
    "in a function with the new name": {
        "app.py": "SETUP\ndef NEW():\n    RETURN CALLEE(ARGUMENTS)\nresult = NEW()",
        "main.py": _SEEN,
    },
}
OF_METHODS = {
    "on self": _in_method("self.OLD(ARGUMENTS)"),
    "on super()": _in_method("super().OLD(ARGUMENTS)"),
    "through the class": _in_method("BASE.OLD(self, ARGUMENTS)"),
    "overridden in another file": _in_method("self.OLD(ARGUMENTS)", "def OLD(self, *given): self.given = given"),
    "replacement overridden": _in_method("self.OLD(ARGUMENTS)", "def NEW(self, *given, **named): self.reached = 1"),
    "overridden by a mixin": {
        "app.py": _METHOD.format("RETURN self.OLD(ARGUMENTS)"),
        "mixin.py": "class Mixin:\n    def OLD(self, *given): self.given = given",
        "main.py": "    import mixin" + _RUN.format("mixin.Mixin, app.Own", "pass"),
    },
    "inside its replacement": {
        name: text.replace("run_it", "NEW") for name, text in _in_method("self.OLD(ARGUMENTS)").items()
    },
    "on a patched object": {
        "app.py": "SETUP\nthing = OBJECT\ndef use():\n    RETURN thing.OLD(ARGUMENTS)",
        "main.py": """
            from unittest import mock
            import app
            with mock.patch("app.thing") as patched:
                app.use()
            result = [tuple(each) for each in patched.mock_calls]
            """,
    },
    "on a mock": {
        "app.py": _HANDED_IN,
        "main.py": """
            from unittest import mock
            import app
            given = mock.MagicMock()
            app.use(given)
            result = tuple(given.OLD.call_args)
            """,
    },
    "on a hand-made fake": {
        "app.py": _HANDED_IN,
        "main.py": "import app\nclass Fake:\n    def OLD(self, *given): return given\nresult = app.use(Fake())",
    },
    "behind a guard": {
        "app.py": """
            SETUP
            def use(thing: BASE):
                if getattr(thing, "OLD", None):
                    RETURN thing.OLD(ARGUMENTS)
            result = use(OBJECT), use(None)
            """,
        "main.py": _SEEN,
    },
}


def programs(match, fix, random):
    """Each context that the use can stand in, by name, as the files of a program."""
    source, call = match.source, match.call
    text = str(source.text)
    line = source.text.line_of(match.span.start) + 1
    *earlier, statement = [each for each in ast.parse(text).body if each.lineno <= line]
    kept = (each for each in earlier if isinstance(each, ast.Import | ast.ImportFrom | ast.Assign | ast.ClassDef))
    written = re.findall(r"\w+", " ".join(edit.text for change in fix.changes for edit in change.edits))
    new = [word for word in written if word.isidentifier() and not source.has_word(word) and word != "import"]
    is_statement = " = " in str(match.rule.template)
    words = {"SETUP": "\n".join(map(ast.unparse, kept)), "NEW": new[-1] if new else "unrelated"}
    words["RETURN "] = "" if is_statement else "return "
    if call is None:
        return _written(OF_ANY_USE, words | {"USE": f"{ast.unparse(statement)}\nresult = None"})

    def use(code):
        return f"{code}\nresult = None" if is_statement else f"result = {code}"

    arguments = source.string(call.node.children[-1])[1:-1]
    words |= {"USE": use(source.string(call.node)), "CALLEE": source.string(call.callee), "ARGUMENTS": arguments}
    found = _written(OF_ANY_USE, words)
    for argument in call.arguments:
        for value in random.sample(VALUES, 4):
            start, end = span_of(argument.value)
            changed = source.text[call.node.start_byte, start] + value + source.text[end, call.node.end_byte]
            found[f"with {changed}"] = _written(OF_ANY_USE, words | {"USE": use(changed)})["alone"]
    classes = [each.rpartition(".")[0] for each in match.rule.pack.spellings(match.symbol)]
    base = next((each for each in classes if "#" in each and "(" not in each), None)
    if base is None or match.reference.receiver is None:
        return found | _written(OF_FUNCTIONS, words)
    module, _, name = base.partition("#")
    receiver = source.string(match.reference.receiver)
    is_own_class = f"class {receiver.removesuffix('()')}(" in text
    words["SETUP"] += f"\nimport {module}"
    words |= {"BASE": receiver[:-2] if is_own_class else f"{module}.{name}", "OBJECT": receiver}
    return found | _written(OF_METHODS, words | {"OLD": match.reference.name})


def _written(contexts, words):
    returned = words["RETURN "]
    names = {word: text for word, text in words.items() if word.isidentifier()}
    return {
        name: {path: filled(dedent(text).replace("RETURN ", returned), **names) + "\n" for path, text in files.items()}
        for name, files in contexts.items()
    }
