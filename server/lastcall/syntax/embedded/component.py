"""The script blocks of a Vue or Svelte component, read as one module."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Language

from lastcall.syntax.embedded.base import EmbeddedSource, Mask
from lastcall.syntax.typescript.source import JavaScriptSource, TsxSource, TypeScriptSource
from lastcall.syntax.typescript.writers import TypeScriptImportWriter
from lastcall.syntax.writers import ImportWriter
from lastcall.text import Span

_TAG = re.compile(
    rb"""<!--.*?(?:-->|\Z)
    | <(?P<closing>/?)(?P<name>script|style|template|svelte:head)(?=[\s/>])
      (?P<attributes>(?:"[^"]*+"|'[^']*+'|[^<>"'])*+)>""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(rb"""([^\s=]+)(?:\s*=\s*("[^"]*"|'[^']*'|\S+))?""")
_GRAMMARS = {
    **dict.fromkeys((b"", b"js", b"jsx", b"javascript", b"module", b"babel"), JavaScriptSource),
    **dict.fromkeys((b"ts", b"typescript"), TypeScriptSource),
    b"tsx": TsxSource,
}


class _Block(NamedTuple):
    span: Span
    kind: type[TypeScriptSource]


class ComponentSource(EmbeddedSource, TypeScriptSource):
    def grammar(self) -> Language:  # type: ignore[override]
        kinds = {block.kind for block in self._blocks}
        return next((kind for kind in (TsxSource, TypeScriptSource) if kind in kinds), JavaScriptSource).grammar()

    def find_masks(self) -> Iterator[Mask]:
        start, stand_in = 0, b""
        for block in self._blocks:
            yield Mask(Span(start, block.span.start), stand_in)
            # Ends a line comment that runs up to the closing tag.
            start, stand_in = block.span.end, b"\n"
        yield Mask(Span(start, len(self.text.data)), stand_in)

    def may_be_used_in(self, name: str, masked: str) -> bool:
        # Markup may write `MyButton` as `my-button`, `vFocus` as `v-focus` and a store as `$store`.
        spelling = "-?".join(map(re.escape, name))
        return re.search(rf"(?<!\w){spelling}(?!\w)", masked, re.IGNORECASE) is not None

    @cached_property
    def import_writer(self) -> ImportWriter:
        return _ComponentImportWriter(self)

    @cached_property
    def _blocks(self) -> list[_Block]:
        """Only those at the top level: one inside the markup is the page's script, not the component's."""
        data, blocks = self.text.data, []
        offset = depth = 0
        while tag := _TAG.search(data, offset):
            offset, name = tag.end(), tag["name"]
            if name is None or tag["attributes"].endswith(b"/"):
                continue
            if name in (b"template", b"svelte:head"):
                depth = max(depth + (-1 if tag["closing"] else 1), 0)
            elif not tag["closing"]:
                end = data.find(b"</" + name, offset)
                offset = len(data) if end < 0 else end
                kind = _kind(tag["attributes"])
                if name == b"script" and kind and depth == 0:
                    blocks.append(_Block(Span(tag.end(), offset), kind))
        return blocks


class _ComponentImportWriter(TypeScriptImportWriter):
    source: ComponentSource

    def first_import_offset(self) -> int:
        text, start = self.source.text, self.source.masks[0].span.end
        if text.ends_line(start):
            start = text.after_line(text.line_of(start))
        return max(start, super().first_import_offset())


def _kind(attributes: bytes) -> type[TypeScriptSource] | None:
    """None for a block in another language, such as JSON-LD or CoffeeScript."""
    values = {name: value.strip(b"\"'") for name, value in _ATTRIBUTE.findall(attributes)}
    language = values.get(b"lang") or values.get(b"type", b"")
    return _GRAMMARS.get(language.rpartition(b"/")[2])
