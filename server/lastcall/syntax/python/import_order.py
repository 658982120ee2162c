"""Keeps a block of imports in order after a fix, as isort and Ruff would have it.

A block that was sorted stays sorted. In any other, a new line only moves to its own section.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, groupby, pairwise, product
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from lastcall.syntax.document import field, parts
from lastcall.syntax.python.imports import STATEMENTS
from lastcall.syntax.python.source import PythonSource
from lastcall.syntax.source import Source
from lastcall.text import Edit, Span, Text

DEFAULT_WIDTH = 88

_IMPORTS = (*STATEMENTS, "future_import_statement")
_DIRECTIVE = re.compile(r"isort:|noqa: ?I|fmt: ?(off|skip)")


@dataclass(frozen=True)
class ImportStyle:
    is_own: Callable[[str], bool]
    width: int = DEFAULT_WIDTH
    # Whether `import a` and `from a import b` are sorted together.
    mixes_forms: bool = False
    one_name_each: bool = False
    combines_aliases: bool = False
    follows_isort: bool = False
    # Whether constants come first, then classes, then the rest.
    orders_by_type: bool = True

    def section(self, module: str) -> int:
        """The future, the standard library, other packages, the project's own, and relative imports."""
        package = module.partition(".")[0]
        if not package:
            return 4
        if package in sys.stdlib_module_names:
            return int(package != "__future__")
        return 3 if self.is_own(package) else 2

    def name_key(self, written: str) -> tuple[object, ...]:
        name = written.partition(" as ")[0]
        kinds = [name.isupper() and len(name) > 1, name[:1].isupper(), True] if self.orders_by_type else [True]
        return name != "*", kinds.index(True), _natural(name), name, written


class _Line(NamedTuple):
    """One statement. `code` is its lines, and `above` the comments that lead up to it."""

    code: str
    module: str
    # Such as `a` and `b as c`. None for `import module`.
    names: tuple[str, ...] | None
    above: str = ""
    follows_gap: bool = False


def tidied(source: Source, edits: list[Edit], style_of: Callable[[], ImportStyle]) -> list[Edit]:
    """The same edits, with those inside a block of imports rewritten to keep its order."""
    by_block: dict[Span | None, list[Edit]] = defaultdict(list)
    for edit in edits:
        by_block[_block_around(source, edit)].append(edit)
    result = []
    for block, inside in by_block.items():
        if block:
            before, after = source.text[block], source.text.rewritten(block, inside)
            next_line = source.text.line_around(block.end)
            is_set_off = not source.text[next_line].strip() or before[:1].isspace()
            ordered = _ordered(before, after, source.text.newline, is_set_off, style_of())
            if ordered != after:
                result += _line_edits(source.text, block, ordered)
                continue
        result += inside
    return result


def _block_around(source: Source, edit: Edit) -> Span | None:
    """The whole lines of the run of import statements that the edit lies in."""
    text = source.text
    line = text.line_around(edit.start)
    start = max(line.start, text.content_start) + len(text.indent_at(line.end))
    node = source.node_at(Span(start, start + 1))
    first = last = node if node.type in _IMPORTS else source.enclosing(node, _IMPORTS)
    if first is None or last is None or source.root.has_error:
        return None
    for node in _run_from(first, lambda node: node.prev_named_sibling):
        first = node
    for node in _run_from(last, lambda node: node.next_named_sibling):
        last = node
    if not text.starts_line(first.start_byte):
        return None
    top = row = text.line_of(first.start_byte)
    while row and text[text.line_span(row - 1)].lstrip().startswith("#"):
        row -= 1
    # Comments that open the file are its header, and stay where they are.
    block = Span(max(text.line_starts[row or top], text.content_start), text.after_line(text.line_of(last.end_byte)))
    return block if block.contains(edit.span) and not source.is_broken(block) else None


def _run_from(node: Node, step: Callable[[Node], Node | None]) -> Iterator[Node]:
    while (neighbour := step(node)) and neighbour.type in (*_IMPORTS, "comment"):
        node = neighbour
        if node.type != "comment":
            yield node


@lru_cache(maxsize=64)
def _ordered(before: str, after: str, newline: str, is_set_off: bool, style: ImportStyle) -> str:
    old, new = _read(before, newline), _read(after, newline)
    if not old or not new or _DIRECTIVE.search(before):
        return after
    sorted_style = _style_that_sorts(old, style) if is_set_off else None
    indent = old[0].code.removesuffix(old[0].code.lstrip())
    known = {line.code for line in old}
    if sorted_style:
        lines = _resorted(new, {line.module for line in new if line.code not in known}, sorted_style, indent, newline)
    else:
        lines = _regrouped(new, known, style)
    lines[0] = lines[0]._replace(follows_gap=False)
    text = "".join((newline if line.follows_gap else "") + line.above + line.code for line in lines)
    if not sorted_style and [line.code for line in lines] == [line.code for line in new]:
        return after
    return text if after.endswith(newline) else text.removesuffix(newline)


def _read(code: str, newline: str) -> list[_Line] | None:
    """None unless the text is imports alone, each on lines of its own."""
    header = f"if _:{newline}" if code.lstrip("\r\n")[:1] in (" ", "\t") else ""
    source = PythonSource(Path(), Text.of(header + code.removesuffix(newline) + newline))
    holder = field(next(iter(parts(source.root)), None), "consequence") if header else source.root
    text, lines, done = source.text, [], len(header)
    for node in parts(holder):
        start, end = text.line_around(node.start_byte).start, text.after_line(text.line_of(node.end_byte))
        if node.type not in _IMPORTS or node.has_error or start < done:
            return None
        listed = tuple(" ".join(source.string(name).split()) for name in node.children_by_field_name("name"))
        if node.type == "import_statement":
            module, names = listed[0].partition(" ")[0], None
        else:
            module, names = source.string(field(node, "module_name")) or "__future__", listed or ("*",)
        lead = text[done, start]
        lines.append(_Line(text[start, end], module, names, lead.lstrip("\r\n"), lead.startswith(newline)))
        done = end
    return None if text[done, len(text.data)].strip() else lines


def _style_that_sorts(lines: list[_Line], style: ImportStyle) -> ImportStyle | None:
    """The settings under which the block is sorted. The block itself may show some that no file states."""
    listed = [line for line in lines if line.names]
    plain = [line.module for line in listed if " as " not in line.code and line.names != ("*",)]
    has_lists = any(len(line.names or ()) > 1 for line in listed)
    style = replace(
        style,
        width=max(style.width, *(len(line.code.rstrip()) for line in lines if _is_one_bare_list(line)), 0),
        one_name_each=style.one_name_each or (len(set(plain)) < len(plain) and not has_lists),
        combines_aliases=style.combines_aliases or any(len(n.names or ()) > 1 and " as " in n.code for n in listed),
    )
    for first, second in pairwise(lines):
        if style.section(first.module) != style.section(second.module) and not second.follows_gap:
            return None
    for orders_by_type, mixes_forms in product([style.orders_by_type, False], [style.mixes_forms, True]):
        candidate = replace(style, orders_by_type=orders_by_type, mixes_forms=mixes_forms)
        keys = [_line_key(line, candidate) for line in lines]
        names = [list(line.names or ()) for line in listed]
        if keys == sorted(keys) and all(each == sorted(each, key=candidate.name_key) for each in names):
            return candidate
    return None


def _is_one_bare_list(line: _Line) -> bool:
    return len(line.names or ()) > 1 and not any(mark in line.code for mark in "#(\\")


def _resorted(lines: list[_Line], changed: set[str], style: ImportStyle, indent: str, newline: str) -> list[_Line]:
    for module in changed:
        same = [line for line in lines if line.module == module and line.names not in (None, ("*",))]
        if same and not any("#" in line.code for line in same):
            # Ruff takes a final comma as the wish for one name to a line.
            is_stacked = not style.follows_isort and any(re.search(r",\s*\)", line.code) for line in same)
            names = sorted({name for line in same for name in line.names or ()}, key=style.name_key)
            written = [_written(module, group, is_stacked, style, indent, newline) for group in _split(names, style)]
            written[0] = written[0]._replace(above="".join(line.above for line in same))
            lines = [line for line in lines if line not in same] + written
    lines = sorted(lines, key=lambda line: _line_key(line, style))
    sections = [style.section(line.module) for line in lines]
    return [
        line._replace(follows_gap=section != previous or bool(line.above))
        for line, section, previous in zip(lines, sections, [None, *sections], strict=False)
    ]


def _split(names: list[str], style: ImportStyle) -> list[list[str]]:
    """The names of one module, as they are shared out among statements."""
    if style.one_name_each:
        return [[name] for name in names]
    if style.combines_aliases:
        return [names]
    if not style.follows_isort:
        names = sorted(names, key=lambda name: " as " in name)
    return [list(group) for _, group in groupby(names, lambda name: name if " as " in name else None)]


def _written(module: str, names: list[str], is_stacked: bool, style: ImportStyle, indent: str, newline: str) -> _Line:
    code = f"{indent}from {module} import {', '.join(names)}"
    if len(code) > style.width or (is_stacked and (len(names) > 1 or " as " not in names[0])):
        step = "\t" if "\t" in indent else "    "
        body = "".join(f"{newline}{indent}{step}{name}," for name in names)
        code = f"{indent}from {module} import ({body}{newline}{indent})"
    return _Line(code + newline, module, tuple(names))


def _regrouped(lines: list[_Line], known: set[str], style: ImportStyle) -> list[_Line]:
    """Puts each new line that stands among another section's after the last line of its own."""
    lines = list(lines)
    for line in [line for line in lines if line.code not in known]:
        index, section = lines.index(line), style.section(line.module)
        others = lines[:index] + lines[index + 1 :]
        sections = [style.section(other.module) for other in others]
        group = _group_around(lines, index)
        is_at_home = len(group) == 1 or any(style.section(n.module) == section for n in group if n is not line)
        peers = [place for place, other in enumerate(sections) if other == section]
        if is_at_home or not peers:
            continue
        target = peers[-1] + 1
        # A bare import of the project's own may be what puts the package on the path.
        if any(n.names is None and style.section(n.module) > section for n in others[target:index]):
            continue
        if line.follows_gap and index < len(others):
            others[index] = others[index]._replace(follows_gap=True)
        lines = [*others[:target], line._replace(follows_gap=False), *others[target:]]
    return lines


def _group_around(lines: list[_Line], index: int) -> list[_Line]:
    numbers = list(accumulate(line.follows_gap for line in lines))
    return [line for line, number in zip(lines, numbers, strict=True) if number == numbers[index]]


def _line_key(line: _Line, style: ImportStyle) -> tuple[object, ...]:
    is_from, dots = line.names is not None, len(line.module) - len(line.module.lstrip("."))
    rest = style.name_key(line.names[0] if line.names else line.code.strip())
    form = is_from and not style.mixes_forms
    return style.section(line.module), form, -dots, _natural(line.module), is_from, rest


def _natural(name: str) -> list[str]:
    """Ignores case, and puts `v2` before `v10`."""
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.findall(r"\d+|\D", name.lower())]


def _line_edits(text: Text, block: Span, wanted: str) -> list[Edit]:
    old = text.data[block.start : block.end].splitlines(keepends=True)
    new = Text.of(wanted).data.splitlines(keepends=True)
    starts = list(accumulate(map(len, old), initial=block.start))
    changes = (code[1:] for code in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if code[0] != "equal")
    return [
        Edit(starts[first], starts[last], str(Text(b"".join(new[start:end])))) for first, last, start, end in changes
    ]
