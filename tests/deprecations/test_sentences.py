from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lastcall.deprecations.replacements.advice import advice_in
from lastcall.deprecations.sentences import (
    MAX_LINE,
    deprecated_since,
    one_line,
    plain,
    removal_in,
    version_in_class_name,
)


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("f() is deprecated and will be removed in shop 3.0. Use g().", "3.0"),
        ("Deprecated in Shop V2.0 to be removed in V3.0.", "3.0"),
        ("It was deprecated in Shop 3.10 and will be removed in 3.12.", "3.12"),
        ("Will be removed in v3.", "3"),
        ("It will be\n   removed in version 1.9.0", "1.9.0"),
        ("Slated for removal in shop>=4", "4"),
        ("This goes away in the next major release (v5).", "5"),
        ("This will raise an error in Shop 2.5", "2.5"),
        ("From 1.7 passing these by position will result in an error", "1.7"),
        ("It will be removed in Shop 14 (2027-10-15).", "14"),
        ("Deprecated since 1.4.", None),
        ("Deprecated in 1.4 and will be removed in a future version.", None),
        ("It will be removed in a future release (deprecated since 2.1)", None),
        ("It will be removed in favor of base 64", None),
        ("It will not be removed in 3.0.", None),
        ("The server was removed in 2.0, so this does nothing.", None),
        ("It will be removed in Python 3.14.", None),
        ("It will be removed in 2027.", None),
        ("It will be removed in 2027-03-31.", None),
        ("It will be removed in 6 months.", None),
        ("It will be removed in 2 minor releases.", None),
    ],
)
def test_removal_version(text, version):
    assert removal_in(text).version == version


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("It will be removed after 2027-03-31.", date(2027, 3, 31)),
        ("It will be removed on 2027-04-01.", date(2027, 3, 31)),
        ("Deprecated on 2026-01-01.", None),
        ("Works until 2027-02-31.", None),
    ],
)
def test_last_day(text, day):
    assert removal_in(text).last_day == day


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("RemovedInDjango60Warning", "6.0"),
        ("PytestRemovedIn9Warning", "9"),
        ("RemovedInShop1_10Warning", "1.10"),
        ("RemovedInShop110Warning", None),
        ("RemovedInNextVersionWarning", None),
        ("ShopDeprecatedSince20", None),
    ],
)
def test_version_in_a_class_name(name, version):
    assert version_in_class_name(name) == version


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Use total().", ["total"]),
        ("old is deprecated; use `model_dump` instead.", ["model_dump"]),
        ("Use {@link Cart#count} instead. Will be removed in v3.", ["Cart.count"]),
        ("Please use the :meth:`.Cart.count` method instead", ["Cart.count"]),
        ("Please refer to :meth:`_orm.Cart.count`. (deprecated since: 1.4)", ["Cart.count"]),
        ("old has been renamed to shop.new", ["shop.new"]),
        ("Using old is deprecated in favor of 'new'.", ["new"]),
        ("Import it from shop.errors instead.", ["shop.errors.old"]),
        ("Use shop.Cart(items).total() instead.", ["shop.Cart(items).total()"]),
        ("Use `first` or `second` instead.", ["first", "second"]),
        ("Use `first` instead, or `second` for text.", []),
        ("Use `first` for bytes. Otherwise use `second`.", []),
        ("If it is text, use `first`.", []),
        ("Use `first` with a comma instead.", []),
        ("Do not use `first`.", []),
        ("Use a list instead.", []),
    ],
)
def test_advice(text, options):
    assert list(advice_in(text, "old").options) == options


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Use :meth:`_orm.Session.get` or ``get()``.", "Use `Session.get` or `get()`."),
        ("Use :func:`the loader <shop.load>`.", "Use `shop.load`."),
        ("**Note:** see `the guide <https://a.test/b>`_.", "Note: see the guide (https://a.test/b)."),
        ("See [the guide](https://a.test/b).", "See the guide (https://a.test/b)."),
        ("Use f(**a, **b).", "Use f(**a, **b)."),
    ],
)
def test_markup_is_stripped(text, shown):
    assert plain(text) == shown


def test_a_long_text_keeps_the_part_that_says_what_to_write():
    text = f"`get` is legacy. {'It has a long history. ' * 12}It is now available as `Session.get`. See the guide."
    assert one_line(text).startswith("`get` is legacy. It has a long history.")
    assert one_line(text).endswith("It is now available as `Session.get`.")


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("old is deprecated since 2.0. Use new.", "2.0"),
        ("Deprecated in Shop V2.1 to be removed in V3.0.", "2.1"),
        ("Use new (deprecated since: 1.4)", "1.4"),
        ("old is deprecated in favor of new, and goes in 3.0.", None),
    ],
)
def test_since(text, version):
    assert deprecated_since(text) == version


WORDS = [
    "use ",
    "removed ",
    "in ",
    "after ",
    "will ",
    "v",
    "3",
    ".",
    "2027-03-31",
    "`",
    "{@link ",
    "}",
    "\n",
    "\x1b[0m",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=120).map("".join))
def test_any_text_gives_a_printable_line_and_only_its_own_words(text):
    line = one_line(text)
    assert len(line) <= MAX_LINE
    assert line == "" or line.isprintable()
    assert (removal_in(text).version or "") in text.replace("\x1b[0m", "")
    assert all(word in plain(text) for word in advice_in(text, "").words)


VERSIONS = st.lists(st.integers(0, 999), min_size=1, max_size=3).map(lambda numbers: ".".join(map(str, numbers)))
SINCE = st.sampled_from(["Deprecated since {}.", "It was deprecated in shop {}.", "Needs Python {}.", "See issue {}."])
REMOVAL = st.sampled_from(
    [
        "It will be removed in {}.",
        "It will be removed in shop v{}, so use total().",
        "Scheduled for removal in version {}",
        "It will stop working in the next major release ({}).",
        "From version {} it will be removed.",
    ]
)
SPACES = st.sampled_from([" ", "  ", "\n    ", "\r\n\t"])


@given(SINCE, VERSIONS, REMOVAL, VERSIONS, SPACES)
def test_only_the_version_of_the_removal_is_read_however_the_text_is_wrapped(since, first, removal, last, space):
    assert removal_in(since.format(first)).version is None
    assert removal_in(f"{since.format(first)} {removal.format(last)}".replace(" ", space)).version == last


@given(st.dates(date(2000, 1, 2)), st.dates(), SPACES)
def test_only_the_day_of_the_removal_is_read(day, other, space):
    def read(text):
        return removal_in(f"Deprecated on {other}. {text}".replace(" ", space))

    assert read("") == (None, None)
    assert read(f"It will be removed after {day}.") == (None, day)
    assert read(f"It will be removed on {day}.") == (None, day - timedelta(1))


@given(st.from_regex(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", fullmatch=True))
def test_a_day_that_does_not_exist_is_no_deadline(day):
    assert str(removal_in(f"Supported until {day}.").last_day) in (day, "None")


def test_a_version_without_a_preposition():
    assert removal_in("Support will be removed 3.13. Use total.").version == "3.13"
    assert removal_in("Support will be removed 1.5 years from now.").version is None


def test_the_number_of_a_proposal_is_no_version():
    assert removal_in("It will be removed in a future version (PDEP-8).").version is None
    assert removal_in("It will be removed in shop-3.0.").version == "3.0"


def test_a_class_that_is_named_after_its_package_and_a_major_version():
    assert [version_in_class_name(name, "shop") for name in ("Shop4Warning", "Base4Warning")] == ["4", None]
