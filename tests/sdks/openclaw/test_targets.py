"""What a plugin hears of a target that is older than its code, and once the last supported day has passed."""

import pytest

from support.project import SDK


@pytest.mark.parametrize(
    ("name", "module", "target", "rules"),
    [
        ("getSessionEntryAsync", "session-store-runtime", "2026.9.6", ["openclaw/host-version-floor"]),
        ("getSessionEntryAsync", "session-store-runtime", "2026.10.10", []),
        ("stripInlineDirectiveTagsForDelivery", "text-chunking", "2026.4.15", ["openclaw/removed-import"]),
        ("stripInlineDirectiveTagsForDelivery", "text-chunking", "2026.5.12", []),
    ],
)
def test_an_import_that_the_target_does_not_have_yet_is_reported(openclaw, name, module, target, rules):
    openclaw.write("index.ts", f'export {{ {name} }} from "{SDK}/{module}";\n')
    assert [found["rule"] for found in openclaw.findings("--offline", f"--target=openclaw={target}")] == rules


def test_after_the_deadline_a_finding_names_the_release_that_breaks_it(openclaw):
    openclaw.write("index.ts", f'export {{ getSessionEntry }} from "{SDK}/session-store-runtime";\n')
    [found] = openclaw.findings("--today", "2027-01-01")
    assert "goes in the first stable release of January 2027" in found["message"]


def test_a_name_with_no_new_home_says_what_to_do_instead(openclaw):
    openclaw.write("index.ts", f'export {{ parseInlineDirectives }} from "{SDK}/text-runtime";\n')
    [found] = openclaw.findings()
    assert found["rule"] == "openclaw/removed-import"
    assert found["message"].startswith("Removed in OpenClaw 2026.8.1")
    assert "stripInlineDirectiveTagsForDelivery from text-chunking" in found["message"]
