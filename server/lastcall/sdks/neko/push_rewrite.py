"""Rewrites a v1 `push_message` call so that it gives the payload which the host's own translation would."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.model import LastcallError, Withheld
from lastcall.syntax import lists
from lastcall.syntax.document import span_of
from lastcall.syntax.python.kinds import constant, declared, kinds
from lastcall.syntax.python.nodes import NOT_LITERAL, is_partial, literal, unwrapped
from lastcall.syntax.python.writing import Writer
from lastcall.syntax.terms import Argument
from lastcall.text import Edit, insertion

V1_FIELDS = (
    *("message_type", "description", "content", "binary_data", "binary_url", "mime"),
    *("delivery", "reply", "unsafe", "fast_mode"),
)
V2_FIELDS = ("visibility", "ai_behavior", "parts")
# The host's context takes these by position.
POSITIONS = (
    *("source", "message_type", "description", "priority", "content", "binary_data", "binary_url", "metadata"),
    *("unsafe", "fast_mode", "target_lanlan"),
)

_PLAY, _ALLOW = "music_play_url", "music_allowlist_add"
_CONTENT = ("content", "binary_data", "binary_url")
_Routing = tuple[object, object]
_DEFAULT: _Routing = ([], "respond")
_SILENT: _Routing = (["hud"], "blind")
_DELIVERIES: dict[str, _Routing] = {"proactive": _DEFAULT, "passive": ([], "read"), "silent": _SILENT}
_MUSIC: dict[str, _Routing] = {_PLAY: (["chat"], "blind"), _ALLOW: ([], "blind")}


class Rewrite(NamedTuple):
    edit: Edit
    draft: Draft


class _Part(NamedTuple):
    items: list[str]
    values: list[Node]
    # The name whose being None leaves the part out.
    guard: str = ""


def rewrite_of(match: Match) -> Rewrite | Withheld:
    try:
        return _Translation(match).rewrite()
    except LastcallError as error:
        return Withheld(str(error))


class _Translation:
    """Raises where the payload depends on something that cannot be seen."""

    def __init__(self, match: Match) -> None:
        assert match.call
        self.match, self.call, self.source = match, match.call, match.source
        self.write = Writer(self.source, self.call.node)
        self.draft = Draft("")
        self.arguments = self._named()
        self.given = {name: a.value for name, a in self.arguments.items() if unwrapped(a.value).type != "none"}
        # What is written in the place of an argument, with the expressions that it evaluates.
        self.new: dict[str, list[tuple[str, list[Node]]]] = {name: [] for name in self.arguments if name in V1_FIELDS}
        self.kind = self._known("message_type", "It decides the routing and the parts.")
        self.music = str(self.kind) if self.kind in (_PLAY, _ALLOW) else None

    def rewrite(self) -> Rewrite:
        self._check_completeness()
        behavior = self._route()
        self._add_parts()
        self._describe()
        self._judge_label(behavior)
        if self._is_set("unsafe"):
            self.draft.review("Without `unsafe`, a flag on the wire changes.")
        if self._is_set("fast_mode"):
            self.draft.review("Without `fast_mode`, messages are no longer batched. Measure a heavy sender again.")
        for name, argument in self.arguments.items():
            if argument.keyword is None:
                self.new.setdefault(name, [(f"{name}={self.write.operand(argument.value)}", [argument.value])])
                self.draft.review("The arguments were named by their order on the host's context.")
        self._judge_order()
        changes = {self.arguments[name].node: [text for text, _ in new] for name, new in self.new.items()}
        return Rewrite(self.write.arguments(changes), self.draft)

    def _named(self) -> dict[str, Argument]:
        if self.call.has_unpacked:
            raise LastcallError("The call unpacks its arguments. Change them where they are put together.")
        names = [a.keyword or dict(enumerate(POSITIONS)).get(a.position or 0, "") for a in self.call.arguments]
        if "" in names or len(set(names)) < len(names):
            raise LastcallError("The arguments do not fit the signature of `push_message`.")
        return dict(zip(names, self.call.arguments, strict=True))

    def _check_completeness(self) -> None:
        """The fields of one message affect each other, so they must all be in this call."""
        source = self.source
        if is_partial(source, self.call):
            holder = self.call.node.parent
            if holder is None or holder.type not in ("argument_list", "keyword_argument", "call"):
                raise LastcallError("The call is completed elsewhere, perhaps with more v1 fields.")
            self.draft.review("Whoever completes the call must not add v1 fields.")
        elif self.match.via_own_name or self.match.reference.name not in ("push_message", "push_message_async"):
            calls = (source.call(found.expression) for found in source.references("push_message"))
            for call in (call for call in calls if call and is_partial(source, call)):
                if any(a.keyword not in ("source", "priority", "target_lanlan") for a in call.arguments):
                    raise LastcallError("`functools.partial` may have given this call some of its fields already.")

    # Routing

    def _route(self) -> object:
        """Write the routing that differs from the default, and return the AI's behaviour if it is known."""
        chosen = [name for name in V2_FIELDS[:2] if name in self.given]
        routing: Sequence[object] = _DEFAULT
        if self.music:
            routing = _MUSIC[self.music]
            for name, value, default in zip(V2_FIELDS, routing, _DEFAULT, strict=False):
                if name in chosen and value != default and not self._is_there(name):
                    raise LastcallError(f"`{name}` may be None, and then `message_type` decides it.")
        elif not any(map(self._is_there, chosen)):
            routing = self._delivery()
            if chosen and routing != _DEFAULT:
                raise LastcallError(f"`{chosen[0]}` may be None, and then `delivery` or `reply` decides the routing.")
        anchor = "message_type" if self.music else "delivery" if "delivery" in self.given else "reply"
        for name, value, default in zip(V2_FIELDS, routing, _DEFAULT, strict=False):
            if name not in chosen and value != default:
                text, values = value if isinstance(value, tuple) else (self.write.literal(value), [])
                self._put(name, text, values, anchor)
        return literal(self.source, self.given["ai_behavior"]) if "ai_behavior" in chosen else routing[1]

    def _delivery(self) -> Sequence[object]:
        if "delivery" in self.given:
            delivery = self._known("delivery", "It decides who sees the message.")
            if isinstance(delivery, bool):
                return _DEFAULT if delivery else _SILENT
            if not isinstance(delivery, str) or delivery not in _DELIVERIES:
                self.draft.review('The host takes this `delivery` for "proactive". It may be a typo.')
            return _DELIVERIES.get(str(delivery), _DEFAULT)
        reply = self.given.get("reply")
        if reply is None or constant(self.source, reply) is not NOT_LITERAL:
            return _DEFAULT if reply is None or self._known("reply", "") else _SILENT
        if kinds(self.source, reply) != {"bool"} and declared(self.source, reply) != "bool":
            raise LastcallError("`reply` may be None, which routes the message like True and not like False.")
        self.draft.review("The routing now tests the value of `reply` twice.")
        test, text = self.write.operand(reply), self.write.literal
        return [(f"{text(on)} if {test} else {text(off)}", [reply]) for on, off in zip(_DEFAULT, _SILENT, strict=True)]

    def _judge_label(self, behavior: object) -> None:
        """Without `message_type`, the host derives the label that message queries see."""
        derived = "proactive_notification" if behavior in ("respond", "read") else "text" if behavior == "blind" else ""
        label = self.music if self.music and "parts" not in self.given else derived
        if self.kind and self.kind != label:
            now = f'"{label}"' if label else "by the routing"
            self.draft.review(f"Delivery stays the same, but bus queries will see the message labelled {now}.")

    # Parts

    def _add_parts(self) -> None:
        has_media = "binary_data" in self.given or "binary_url" in self.given
        if "mime" in self.given and (not has_media or "parts" in self.given):
            self.draft.review("`mime` had no effect here, and is dropped.")
        if "parts" in self.given:
            if ignored := [name for name in _CONTENT if name in self.given]:
                unless = "" if self._is_there("parts") else " unless that is None"
                self.draft.review(f"`{ignored[0]}` is dropped: the host ignores it beside `parts`{unless}.")
            return
        found = [*self._text(), *self._media(), *self._action()]
        if not found:
            return
        anchor = next(name for name in (*_CONTENT, "message_type") if name in self.given)
        place = self.arguments.get("parts", self.arguments[anchor]).node
        guard = found[0].guard if len(found) == 1 else ""
        if not guard and any(part.guard for part in found):
            self.draft.review("A value that is None left its part out, and no longer does.")
        lead = f"[] if {guard} is None else " if guard else ""
        text = lead + self.write.dictionaries([part.items for part in found], place, f"parts={lead}")
        self._put("parts", text, [value for part in found for value in part.values], anchor)

    def _text(self) -> Iterator[_Part]:
        if content := self.given.get("content"):
            guard = self._guard("content")
            items = [self.write.item("type", "text"), self.write.pair("text", self._as_text(content, guard))]
            yield _Part(items, [content], guard)

    def _media(self) -> Iterator[_Part]:
        data, url, write = self.given.get("binary_data"), self.given.get("binary_url"), self.write
        value = data or url
        if value is None:
            return
        mime = self._known("mime", "It decides the type of the part.")
        family = mime.lower().partition("/")[:2] if isinstance(mime, str) else ()
        kind = family[0] if family in (("audio", "/"), ("video", "/")) else "image"
        name = "binary_data" if data else "binary_url"
        guard = self._guard(name)
        if guard:
            self.draft.review(f"`{name}` may be None, so its part is written with a test.")
        if data is None:
            payload = write.pair("url", self._as_text(value, guard))
        else:
            self._judge_data(data, beside_url=url is not None)
            payload, mime = write.pair("data", write.value(data)), mime or "application/octet-stream"
        yield _Part([write.item("type", kind), payload, write.item("mime", mime)], [value], guard)

    def _judge_data(self, data: Node, beside_url: bool) -> None:
        possible = kinds(self.source, data)
        if not possible & {"bytes", "object"}:
            raise LastcallError("`binary_data` is not bytes, so the host refuses this call as it is.")
        if beside_url and "none" in possible:
            raise LastcallError("`binary_data` may be None, and then `binary_url` is sent instead.")
        if possible - {"bytes", "none"}:
            self.draft.review("`binary_data` could not be shown to be bytes, as the `data` of a part must be.")
        if beside_url:
            self.draft.review("`binary_url` is dropped: the host ignores it beside `binary_data`.")

    def _action(self) -> Iterator[_Part]:
        if self.music is None:
            return
        metadata, write = self.given.get("metadata"), self.write
        entries = self.source.entries(metadata) if metadata else []
        if entries is None or any(entry.unpacked for entry in entries):
            raise LastcallError("The music part is made from the keys of `metadata`, which are not written out here.")
        values = {entry.keyword: entry.value for entry in entries}
        action = "media_play_url" if self.music == _PLAY else "media_allowlist_add"
        items = [write.item("type", "ui_action"), write.item("action", action)]
        keys = ("url", "name", "artist", "media_type") if self.music == _PLAY else ("domains", "http_urls")
        copied = {key: values[key] for key in keys if key in values}
        if self.music == _PLAY:
            items += [write.pair(key, write.value(value)) for key, value in copied.items()]
            if "media_type" not in copied:
                items.append(write.item("media_type", "audio"))
        else:
            items += [write.pair("domains", self._as_list(copied.get("domains"))), *self._urls(copied.get("http_urls"))]
        self.draft.repeated += copied.values()
        yield _Part(items, [])

    def _urls(self, urls: Node | None) -> Iterator[str]:
        written = literal(self.source, urls) if urls else None
        if urls and written:
            pair = self.write.pair("http_urls", self._as_list(urls))
            yield pair if written is not NOT_LITERAL else f"**({{{pair}}} if {self.write.operand(urls)} else {{}})"

    def _as_list(self, node: Node | None) -> str:
        written = literal(self.source, node) if node else None
        if node is None or not written:
            return "[]"
        text = self.write.value(node)
        if node.type in ("list", "list_comprehension") or (node.type == "call" and text.startswith("list(")):
            return text
        inner = f"{self.write.operand(node)} or []" if "none" in kinds(self.source, node) else text
        return self.write.builtin("list", inner)

    def _as_text(self, node: Node, guard: str) -> str:
        text = self.write.value(node)
        return text if kinds(self.source, node) == {"str"} else self.write.builtin("str", text)

    def _guard(self, name: str) -> str:
        """The plain name to test for None, if the field may be None. Any other expression is left to review."""
        value = unwrapped(self.given[name])
        if "none" not in kinds(self.source, value):
            return ""
        if value.type != "identifier":
            self.draft.review(f"If `{name}` is None, the old call left its part out and the new one does not.")
        return self.source.string(value) if value.type == "identifier" else ""

    # Metadata

    def _describe(self) -> None:
        description, metadata, write = self.given.get("description"), self.given.get("metadata"), self.write
        if description is None:
            return
        entries = self.source.entries(metadata) if metadata else []
        if any(entry.keyword == "description" for entry in entries or ()):
            self.draft.review("`description` is dropped: the one in `metadata` wins.")
            return
        if "none" in kinds(self.source, description):
            self.draft.review("If `description` is None, the old call left the key out and the new one does not.")
        pair = write.pair("description", write.value(description))
        if metadata is None or entries == []:
            self._put("metadata", f"{{{pair}}}", [description], "description")
        elif entries is None:
            self.draft.review("`metadata` is not written out here. It must be a dictionary or None.")
            # The host takes anything but a dictionary for an empty one.
            is_ignored = literal(self.source, metadata) is not NOT_LITERAL
            rest = "" if is_ignored else f", **({write.operand(metadata)} or {{}})"
            self._put("metadata", f"{{{pair}{rest}}}", [description, metadata], "description")
        else:
            self._extend(metadata, entries, pair, description)

    def _extend(self, metadata: Node, entries: list[Argument], pair: str, description: Node) -> None:
        text, first = self.source.text, entries[0].node.start_byte
        has_unknown_keys = any(entry.unpacked for entry in entries)
        if has_unknown_keys:
            self.draft.review("`metadata` has keys that are not written out here.")
        # First, where the other keys must be able to win, or to keep the order of evaluation.
        if has_unknown_keys or description.start_byte < first:
            space = text.newline + text.indent_at(first) if text.starts_line(first) else " "
            edits, values = [insertion(first, f"{pair},{space}")], [description, metadata]
        else:
            edits = lists.appending(text, lists.list_item(entries[-1].node), [pair], "#")
            values = [metadata, description]
        self._put("metadata", text.rewritten(span_of(metadata), edits), values, "description")

    # Shared

    def _put(self, name: str, text: str, values: list[Node], anchor: str) -> None:
        """Write an argument where the call has it already, or else where the field it comes from was."""
        self.new.setdefault(name if name in self.arguments else anchor, []).append((f"{name}={text}", values))

    def _known(self, name: str, why: str) -> object:
        node = self.given.get(name)
        value = constant(self.source, node) if node else None
        if value is NOT_LITERAL:
            raise LastcallError(f"The value of `{name}` is not written out here. {why}")
        if node and literal(self.source, node) is NOT_LITERAL:
            self.draft.review(f"The call no longer follows the constant `{self.source.string(node)}`.")
        return value

    def _is_there(self, name: str) -> bool:
        value = self.given[name]
        if "none" not in kinds(self.source, value):
            return True
        is_declared = declared(self.source, value).partition("[")[0] in ("str", "list") and (
            "None" not in declared(self.source, value)
        )
        if is_declared:
            self.draft.review(f"Only its annotation says that `{name}` is not None.")
        return is_declared

    def _is_set(self, flag: str) -> bool:
        return flag in self.given and bool(literal(self.source, self.given[flag]))

    def _judge_order(self) -> None:
        before = [argument.value for argument in self.arguments.values()]
        after: list[Node] = []
        for name, argument in self.arguments.items():
            after += [v for _, values in self.new[name] for v in values] if name in self.new else [argument.value]
        self.draft.dropped += [value for value in before if value not in after]
        self.draft.repeated += [value for value in before if after.count(value) > 1]
        live = [node for node in after if node.type != "identifier" and literal(self.source, node) is NOT_LITERAL]
        for first, second in combinations(live, 2):
            if first.start_byte > second.start_byte:
                self.draft.reordered += [first, second]
