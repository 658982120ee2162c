"""Rewrites the eight `where_*` methods: as a predicate, or as a keyword filter where the chain needs one."""

import re
import warnings

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.model import LastcallError, Withheld
from lastcall.sdks.neko import bus_chains as chains
from lastcall.syntax.document import descendants, replacement
from lastcall.syntax.python.nodes import NOT_LITERAL, literal
from lastcall.syntax.python.writing import Writer
from lastcall.text import insertion

RERUN_RISK = "A keyword step makes the host run the query again, which may fail inside an event loop. Try it."

_SIGNS = {"eq": "==", "gt": ">", "ge": ">=", "lt": "<", "le": "<="}
_TEXT_KEYS = (*chains.EQUAL_KEYS, "content")
_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("type", "plugin_id", "source", "content"), (str,)),
    "priority": (int,),
    "timestamp": (int, float),
}
_MORE_FIELDS = {
    "messages": ("message_id", "message_type", "description"),
    "events": ("event_id", "entry_id", "args"),
    "lifecycle": ("lifecycle_id", "detail"),
}
# The keyword filters that mean the same on a local list.
_LOCAL_KEYS = ("type", "plugin_id", "source", "priority_min", "strict")


def without_where(match: Match) -> Draft | Withheld:
    try:
        return _Condition(match).rewrite()
    except LastcallError as error:
        return Withheld(str(error))


class _Condition:
    def __init__(self, match: Match) -> None:
        call, source = match.call, match.source
        if call is None or call.indirect or call.has_unpacked or match.via_own_name or match.reference.role != "member":
            raise LastcallError(f"The fix is offered where `{match.name}` is called directly.")
        self.match, self.call, self.source, self.write = match, call, source, Writer(source, call.node)
        self.test = match.name.removeprefix("where_")
        names: list[int | str] = [1, "value", "values", "pattern"]
        field, operand = call.argument(0) or call.argument("field"), next(filter(None, map(call.argument, names)), None)
        if field is None or operand is None or source.string(match.reference.node) != match.name:
            raise LastcallError("The call does not have a field and a value.")
        self.field = source.literal_text(field.value) or ""
        if not self.field:
            raise LastcallError("The field is not written out here.")
        self.first, self.operand, self.value = field, operand.value, literal(source, operand.value)
        self.draft = Draft("")
        for other in (argument for argument in call.arguments if argument not in (field, operand)):
            if other.keyword != "strict" and source.string(other.value) != "None":
                raise LastcallError("`cast` turned what it could not convert into 0 or an empty text. Convert by hand.")
            self.draft.dropped.append(other.value)

    def rewrite(self) -> Draft:
        match, source, draft = self.match, self.source, self.draft
        if "memory" in chains.namespaces(match):
            raise LastcallError("A memory record has only a `payload`. Test its keys in `where(predicate)`.")
        later = chains.sequel(source, self.call.node)
        if need := self._need(later.steps):
            name, code = "filter", self._keyword(need)
            draft.review(RERUN_RISK)
        else:
            name, code = "where", self._predicate()
            if later.escapes:
                draft.review("The list leaves this function. After a predicate, it can no longer be watched.")
            if any(step.name == "filter" and source.keywords(step.call) for step in later.steps):
                draft.review("After a predicate, a keyword `filter` compares attributes locally.")
        draft.title = f"Use {name}()"
        changes = {argument.node: [code] if argument is self.first else [] for argument in self.call.arguments}
        return draft.edit(source, replacement(match.reference.node, name), self.write.arguments(changes))

    def _need(self, later: list[chains.Step]) -> str:
        """Why a predicate will not do, if it will not."""
        if chains.is_hosts(self.match):
            return "A list from the host's context refuses a predicate"
        for step in later:
            if step.name == "watch" or step.name.startswith("reload"):
                return f"`{step.name}()` cannot replay a predicate"
            keys = (a for a in step.call.arguments if step.name == "filter" and a.position is None)
            if any(key.keyword not in _LOCAL_KEYS for key in keys):
                return "After a predicate, the later `filter` would match nothing"
        return ""

    def _keyword(self, need: str) -> str:
        assert self.match.reference.receiver
        earlier = chains.steps_before(self.source, self.match.reference.receiver)
        if any(chains.callable_of(self.match, step) for step in earlier):
            raise LastcallError(f"{need}, and an earlier step has one. Replace that first.")
        keyword = self._host_keyword()
        if keyword is None:
            raise LastcallError(f"{need}, and no keyword filter says the same. Test each record where it is used.")
        if self.value is NOT_LITERAL:
            self.draft.review("To a keyword filter, None or an empty pattern means no condition at all.")
        return keyword

    def _host_keyword(self) -> str | None:
        field, value, write = self.field, self.value, self.write
        code, is_open = write.value(self.operand), value is NOT_LITERAL
        match self.test:
            case "eq" if field in chains.EQUAL_KEYS and value is not None:
                return f"{field}={code}"
            case "eq" if field == "content" and isinstance(value, str):
                return self._one_of([value])
            case "in" if field in _TEXT_KEYS and isinstance(value, list | tuple | set) and value:
                return self._one_of(sorted(value)) if all(isinstance(each, str) for each in value) else None
            case "contains" if field in _TEXT_KEYS and is_open:
                return f"{field}_re={self._re()}.escape({write.builtin('str', code)})"
            case "contains" if field in _TEXT_KEYS and str(value):
                return f"{field}_re={self._pattern(re.escape(str(value)))}"
            case "regex" if field in _TEXT_KEYS and value:
                strict = self.call.argument("strict")
                return f"{field}_re={code}" + (f", {self.source.string(strict.node)}" if strict else "")
            case "ge" if field == "priority" and (is_open or type(value) is int):
                return f"priority_min={code}"
            case "gt" if field == "priority" and (is_open or type(value) is int):
                return f"priority_min={value + 1 if isinstance(value, int) else write.operand(self.operand) + ' + 1'}"
            case "ge" | "le" if field == "timestamp" and (is_open or type(value) in (int, float)):
                return f"{'since' if self.test == 'ge' else 'until'}_ts={code}"
        return None

    def _one_of(self, texts: list[str]) -> str:
        if len(texts) == 1 and self.field in chains.EQUAL_KEYS:
            return f"{self.field}={self.write.literal(texts[0])}"
        # Unlike `$`, `\Z` does not also match before a final line end.
        pattern = rf"^(?:{'|'.join(map(re.escape, texts))})\Z"
        return f"{self.field}_re={self._pattern(pattern)}"

    def _pattern(self, pattern: str) -> str:
        is_raw = "\\" in pattern and pattern.isprintable() and '"' not in pattern
        return f'r"{pattern}"' if is_raw else self.write.literal(pattern)

    def _predicate(self) -> str:
        write, value = self.write, self.value
        self._judge_predicate()
        record = next(name for name in ("r", "record", "each", "_r") if not self.source.mentions(self.operand, [name]))
        attribute, operand = f"{record}.{self.field}", write.operand(self.operand)
        text = write.builtin("str", attribute) if self.test in ("contains", "regex") else ""
        match self.test:
            case "eq":
                return f"lambda {record}: {attribute} {'is' if value is None else '=='} {operand}"
            case "in":
                values = write.builtin("list", operand) if isinstance(value, str) else operand
                return f"lambda {record}: {attribute} in {values}"
            case "contains":
                test = f"{operand if isinstance(value, str) else write.builtin('str', operand)} in {text}"
            case "regex":
                test = f"{self._re()}.search({write.value(self.operand)}, {text})"
            case _:
                test = f"{attribute} {_SIGNS[self.test]} {operand}"
        return f"lambda {record}: {attribute} is not None and {test}"

    def _judge_predicate(self) -> None:
        field, value, spaces = self.field, self.value, chains.namespaces(self.match)
        if field not in (*_TYPES, "metadata") and not (
            spaces and all(field in _MORE_FIELDS.get(s, ()) for s in spaces)
        ):
            raise LastcallError(f"The SDK's records have no attribute `{field}`. The old method read the raw payload.")
        if any(node.type in ("await", "yield", "named_expression") for node in descendants(self.operand)):
            raise LastcallError("The value cannot move into a lambda. Put it in a variable first.")
        self.draft.repeated.append(self.operand)
        if self.test == "regex":
            fits = isinstance(value, str) and _compiles(value)
        elif self.test == "in":
            fits = isinstance(value, list | tuple | set) and all(type(each) in _TYPES.get(field, ()) for each in value)
        else:
            fits = type(value) in _TYPES.get(field, ())
        if not fits or field not in _TYPES:
            self.draft.review("The old method skipped a record that it could not compare. A predicate raises instead.")
        if self.test == "in" and value is NOT_LITERAL:
            self.draft.review(
                "The old method made a list of the values. `in` uses up an iterator, and searches a string."
            )
        if not spaces or not spaces <= {*chains.WATCHABLE}:
            self.draft.review(f"These records may have no attribute `{field}`.")

    def _re(self) -> str:
        source = self.source
        variable = source.variable(self.call.node, "re")
        if variable is None:
            self.draft.edit(source, insertion(_import_offset(self.match), f"import re{source.text.newline}"))
        elif not all(b.item and (b.item.statement.module, b.item.name) == ("re", None) for b in variable.bindings):
            raise LastcallError("The fix needs the module `re`, and that name means something else here.")
        return "re"


def _import_offset(match: Match) -> int:
    source = match.source
    first: Node | None = next((statement.node for statement in source.top_imports), None)
    starts_line = first and source.text.starts_line(first.start_byte)
    return first.start_byte if first and starts_line else source.import_writer.first_import_offset()


def _compiles(pattern: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, RecursionError, OverflowError):
        return False
    return True
