"""Reads a docstring's `deprecated` directive, and tells where Python code uses something deprecated on purpose."""

import inspect
import re

from tree_sitter import Node

from lastcall.syntax.deprecation_words import says_deprecated
from lastcall.syntax.document import Document, field, parts, within
from lastcall.syntax.python.nodes import decorators, last_name

# As in `pytest.warns`, `assertWarns`, `catch_warnings`, `deprecated` and `deprecated_call`.
_ABOUT_WARNINGS = re.compile(r"warn(s|ing)|deprecated", re.IGNORECASE)
_DIRECTIVE = re.compile(r"^\.\. deprecated::(.*(?:\n(?: +.*)?$)*)", re.MULTILINE)
# Where the description of the whole ends, in NumPy's, Google's and Sphinx's styles.
_SECTION = re.compile(r"^(?:-{3,}|={3,}|(?:Args|Arguments|Parameters|Attributes):|:param\b)", re.MULTILINE)
_VERSION = re.compile(r"\s*(?:\w+ )?v?\d[\w.]*:?")
_PREDICATE = re.compile(r"\b(?:is|are|was|were|has|have|will)\b|\bdeprecated\b", re.IGNORECASE)
_PART = re.compile(r"\b(?:argument|parameter|param|keyword|kwarg|option|flag|passing|default|value)s?\b", re.IGNORECASE)
# A parameter in italics, a way of using it, a condition, or a behaviour that is going to change.
_ONE_CASE = re.compile(r"\*\w+\*(?!\*)|[A-Z][a-z]+ing |.*\bdeprecated (?:to|when|if|unless)\b|This \w+ currently\b")
_WHOLE = r"(?:the |this |use of )*(?:[\w.]*\b{name})?(?:\(\))? ?(?:function|method|class|property|attribute|module|it)?"


def docstring_deprecation(docstring: str, name: str) -> str | None:
    """The text of a directive that deprecates the whole function or class, and not one argument or one behaviour.

    `docstring` is as written, with its quotes. The text may be empty.
    """
    if ".. deprecated::" not in docstring:
        return None
    description = _SECTION.split(inspect.cleandoc(docstring.lstrip("rRuU").strip("\"'").replace("\r", "")), 1)[0]
    found = _DIRECTIVE.search(description)
    if found is None:
        return None
    version = _VERSION.match(found[1])
    text = " ".join(found[1][version.end() if version else 0 :].split())
    sentence = re.sub(r":[\w:]+:(?=`)|[`*~'\"]", "", text).partition(". ")[0]
    if _ONE_CASE.match(text.partition(". ")[0]):
        return None
    predicate = _PREDICATE.search(sentence)
    if predicate and not sentence.lower().startswith(("use ", "please ")):
        subject = sentence[: predicate.start()].strip()
        return text if re.fullmatch(_WHOLE.format(name=re.escape(name)), subject, re.IGNORECASE) else None
    return None if _PART.search(sentence) else text


def expects_deprecation(source: Document, node: Node) -> bool:
    return any(_excuses(source, outer, node) for outer in source.ancestors(node))


def _excuses(source: Document, outer: Node, node: Node) -> bool:
    match outer.type:
        case "with_statement":
            managers = (field(item, "value") for item in parts(parts(outer)[0]) if item.end_byte <= node.start_byte)
            return any(_is_about_warnings(source, manager) for manager in managers if manager)
        case "call" if within(node, field(outer, "arguments")):
            return _is_about_warnings(source, outer) and last_name(source, field(outer, "function")) != "warning"
        case "function_definition" | "class_definition":
            if any(_is_about_warnings(source, mark) for mark in decorators(source, outer)):
                return True
            return _warns(source, field(outer, "body"))
        case "module":
            return _warns(source, outer)
    return False


def _is_about_warnings(source: Document, expression: Node) -> bool:
    if expression.type == "as_pattern":
        expression = parts(expression)[0]
    return _ABOUT_WARNINGS.search(last_name(source, field(expression, "function") or expression)) is not None


def _warns(source: Document, block: Node | None) -> bool:
    """Whether one of the block's own statements issues a deprecation warning."""
    if block is None or source.text.data.find(b"warn", block.start_byte, block.end_byte) < 0:
        return False
    calls = (
        call for statement in parts(block) if statement.type == "expression_statement" for call in parts(statement)
    )
    return any(_is_deprecation_warning(source, call) for call in calls if call.type == "call")


def _is_deprecation_warning(source: Document, call: Node) -> bool:
    """As `warnings.warn(text, DeprecationWarning)` is, or a helper such as `warn_deprecated(text)`."""
    callee = field(call, "function")
    if not re.search(r"(?:^|_)warn(?:ing)?(?:_|$)", last_name(source, callee)):
        return False
    # Only the callee and the class count: a log line may say "deprecated" of anything.
    classes = (source.string(each) for each in parts(field(call, "arguments"))[1:])
    is_plain = last_name(source, callee) == "warn" and any(map(says_deprecated, classes))
    return is_plain or says_deprecated(source.string(callee))
