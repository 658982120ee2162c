"""The timeline as a checklist and as a page."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.node import unpacked
from support.project import REPOSITORY, in_register

MARKUP = "<img src=x onerror=alert(1)> [a](https://example.com) @deprecated"
PACK = f"""
    format = 1
    name = "acme"
    title = "<b>Acme</b>"
    language = "python"
    [[rule]]
    id = "old"
    symbol = "acme#old"
    rename = "new"
    removed_after = 2027-03-31
    message = "- {MARKUP}"
    note = "</details><script>alert(1)</script>"
"""


@pytest.fixture
def mixed(openclaw):
    openclaw.write(".lastcall/acme/pack.toml", PACK)
    openclaw.write("a&b.py", 'import acme\nacme.old("</pre><script>alert(1)</script>")\n')
    openclaw.write("index.ts", in_register('api.on("deactivate", stop);'))
    return openclaw


def test_text_stays_text_in_the_checklist(mixed):
    checklist = mixed.run("timeline", "--format", "markdown").out
    assert "\n  \\- \\<img src=x onerror=alert(1)\\> \\[a\\](https\\://example.com) `@deprecated`\n" in checklist
    assert "  - [ ] `a&b.py:2` `old` (fix to review)\n" in checklist


def test_the_page_holds_diffs_and_no_markup_of_others(mixed):
    page = mixed.run("timeline", "--format", "html").out
    assert "<ins>+acme.new(&quot;&lt;/pre&gt;&lt;script&gt;" in page
    assert [tag for tag in ("<script", "<img", "<b>", "<link") if tag in page] == []


def test_an_empty_page_says_what_was_checked(openclaw):
    page = openclaw.run("timeline", "--format", "html").out
    assert "Nothing is due" in page
    assert "Checked 2 files" in page


def test_the_picture_puts_last_days_after_today_and_releases_apart(mixed):
    mixed.write("requirements.txt", "django==4.2\n")
    mixed.write(".python-version", "3.11\n")
    mixed.write("old.py", "import imp\nfrom django.utils.timezone import utc\n")
    page = mixed.run("timeline", "--format", "html", "--target", "python=3.12").out
    marks = ["Already removed", "Today, 2026-12-25", "2027-03-31", "Only when you upgrade"]
    marks += ["Would break in Python 3.12", "Django 5.0,"]
    assert sorted(marks, key=page.index) == marks


@pytest.mark.node
def test_the_page_in_a_browser(mixed):
    subprocess.run(["make", "-C", REPOSITORY / "editors", "chromium"], check=True, capture_output=True)
    playwright = unpacked("playwright-core@1.66.1", REPOSITORY / ".cache" / "playwright-core")
    page = mixed.write("timeline.html", mixed.run("timeline", "--format", "html").out.encode())
    command = ["node", Path(__file__).with_name("look.cjs"), playwright, shutil.which("chromium"), page.as_uri()]
    light, dark = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert light["brightness"] > 0.9
    assert dark["brightness"] < 0.1
    for seen in (light, dark):
        assert seen["requests"] == [page.as_uri()]
        assert seen["libraries"] == ["OpenClaw", "<b>Acme</b>"]
        assert seen["worstContrast"] >= 4.5
        assert seen["fitsAPhone"]
        assert MARKUP in seen["opened"]
        assert '+acme.new("</pre><script>alert(1)</script>")' in seen["opened"]
