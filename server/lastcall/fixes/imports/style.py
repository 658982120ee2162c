"""Reads how a project has isort or Ruff order its Python imports."""

from functools import cache
from typing import Any

from lastcall.deprecations.context import Context
from lastcall.project.facts import Unread
from lastcall.syntax.python.import_order import DEFAULT_WIDTH, ImportStyle
from lastcall.syntax.source import Source


def python_style(context: Context, source: Source) -> ImportStyle:
    tools = _table(context, "pyproject.toml", "tool")
    ruff = _table(context, "ruff.toml") or _table(context, ".ruff.toml") or _inside(tools, "ruff")
    isort = _inside(tools, "isort")
    given = isort | _inside(ruff, "isort") | _inside(ruff, "lint", "isort")
    options = {key.replace("-", "_"): value for key, value in given.items()}
    widths = (isort.get("line_length"), ruff.get("line-length"), _inside(tools, "black").get("line-length"))
    known = options.get("known_first_party")

    @cache
    def is_own(package: str) -> bool:
        is_listed = isinstance(known, list) and package in known
        return is_listed or context.project.module(source, package) is not Unread.PACKAGE

    return ImportStyle(
        is_own,
        width=next((width for width in widths if isinstance(width, int)), DEFAULT_WIDTH),
        mixes_forms=options.get("force_sort_within_sections") is True,
        one_name_each=options.get("force_single_line") is True,
        combines_aliases=options.get("combine_as_imports") is True,
        follows_isort=bool(isort),
        orders_by_type=options.get("order_by_type") is not False,
    )


def _table(context: Context, file: str, *keys: str) -> dict[str, Any]:
    manifest = context.project.manifest(context.pack, file)
    return _inside(manifest.top.data if manifest else None, *keys)


def _inside(table: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}
