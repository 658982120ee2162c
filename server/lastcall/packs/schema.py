"""The pack format. These classes validate packs and generate their JSON Schema."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from lastcall.model import Grade, Language, Severity

Slug = Annotated[str, Meta(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$")]
Names = str | list[str]
Scalar = str | bool | int


def listed(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else names or []


class Table(Struct, kw_only=True, forbid_unknown_fields=True, dict=True):
    pass


class Example(Table, kw_only=True):
    """Code that the rule reports (`before`, with `after` if it fixes) or leaves alone (`clean`)."""

    before: str | None = None
    after: str | None = None
    clean: str | None = None
    grade: Grade | None = None
    file: str | None = None
    files: dict[str, str] = {}
    host: str | None = None


class ArgumentKeys(Table, kw_only=True):
    """Which argument, and what becomes of it: a rule's own keys, or one item of its `also`."""

    arg: int | str | Annotated[list[str], Meta(min_length=1)] | None = None
    passed: Literal["position", "keyword"] | None = None
    equals: Scalar | Annotated[Sequence[Scalar], Meta(min_length=1)] | None = None
    equals_code: Names | None = None
    equals_type: Literal["string", "integer", "float", "list", "dictionary", "set"] | None = None

    rename: str | dict[str, str] | None = None
    set: str | None = None
    set_code: str | None = None
    drop: bool = False
    pass_by: Literal["position", "keyword"] | None = None

    @property
    def tests_value(self) -> bool:
        return bool(self.equals or self.equals_code or self.equals_type)


class Change(ArgumentKeys, kw_only=True):
    """How a use is rewritten. Packs, notices and the comparison of releases all say it in these keys."""

    prefer: Names | None = None
    awaited: bool = field(default=False, name="await")
    add: dict[str, str] = {}
    also: list[ArgumentKeys] = []
    template: Names | None = None
    imports: Names | None = None


class Keys(Change, kw_only=True):
    """What a rule, one of its cases or a file's defaults may say."""

    symbol: Names | None = None
    likely: Names | None = None
    module: Names | None = None
    defines: Names | None = None
    file: str | None = None
    key: Names | None = None
    catalogue: Literal["removed", "deprecated", "outdated"] | None = None
    homeless: Names | None = None

    parameters: list[str] | None = None
    used_as: Literal["call", "call-without-new", "decorator", "value", "target", "base"] | None = None
    with_key: str | None = None
    unless_key: Names | None = None
    each: bool = False
    lacks_parameter: str | None = None
    stand_in: Names | None = None
    only_before: str | None = None
    when_file_has: Names | None = None
    unless_file_has: Names | None = None
    check: str | None = None

    transform: str | None = None
    fix: Grade = "review"

    deprecated_in: str | None = None
    removed_after: date | None = None
    removed_in: str | None = None
    removed: bool = False
    last_works_in: str | None = None
    planned: str | None = None
    misuse: bool = False
    needs: str | None = None
    severity: Severity | None = None
    opt_in: bool = False

    successor: Names | None = None
    on_fallback: str | None = None
    ignorable: bool = True
    todo: str | None = None

    message: str = ""
    note: str | None = None
    risk: str | None = None
    old: str | None = None
    new: str | None = None
    source: Annotated[str, Meta(pattern=r"^https?://[^\s<>]+$")] | None = None
    checked: date | None = None


class RuleTable(Keys, kw_only=True):
    """One change in an API."""

    # A slug, or the dotted name of a library's notice that the rule takes over.
    id: Annotated[str, Meta(pattern=r"^([a-z0-9]+(-[a-z0-9]+)*|[A-Za-z_][A-Za-z0-9_.]*)$")]
    case: list[Keys] = []
    test: list[Example] = []


class Root(Table, kw_only=True):
    """An object that the SDK hands to plugins, and every way to come by it."""

    origin: Names
    likely: Names | None = None
    likely_keys: list[str] = []


class Marker(Table, kw_only=True):
    """A file that makes its folder a plugin project. `has` maps a key to text in its value."""

    file: str
    has: dict[str, str] = {}


class ManifestKey(Table, kw_only=True):
    file: str
    keys: list[str]


class Host(Table, kw_only=True):
    """Where a plugin declares its oldest host. A fix raises the first of `keys`."""

    file: str
    keys: Annotated[list[str], Meta(min_length=1)]
    package: str | None = None


class Callbacks(Table, kw_only=True):
    """Places where the SDK takes a function: those it awaits, and those it must not get a promise from."""

    awaited: list[str] = []
    synchronous: dict[str, str] = {}


class Release(Table, kw_only=True):
    """When a version came out, or is planned to. A planned one may give only its month."""

    version: str
    day: Annotated[str, Meta(pattern=r"^\d{4}-\d\d(-\d\d)?$")] = field(name="date")
    planned: bool = False
    end_of_life: date | None = None
    source: Annotated[str, Meta(pattern=r"^https?://[^\s<>]+$")]


class RuleFile(Table, kw_only=True):
    """Any TOML file of a pack other than pack.toml."""

    roots: dict[str, Root] = {}
    callbacks: Callbacks = field(default_factory=Callbacks)
    defaults: Keys | None = None
    rule: list[RuleTable] = []


class PackFile(RuleFile, kw_only=True):
    """A pack's pack.toml."""

    format: Literal[1]
    name: Slug
    language: Language
    title: str | None = None
    # The distribution or npm package whose versions the rules speak of, if it is not `name`.
    package: str | None = None
    # The version that the pack helps to move to. It is silent below that, and only adds to what the releases show.
    migration: str | None = None
    releases: list[Release] = []
    modules: list[str] = []
    # What an import may put before any of the pack's modules, as in `node:fs`.
    module_prefix: str | None = None
    # The globals that the rules start at. With `modules`, they tell which files a built-in pack is read for.
    globals: list[str] = []
    marker: list[Marker] = []
    entries: ManifestKey | None = None
    host: Host | None = None
    writes: list[str] = []
    checked: date | None = None
    checked_against: str | None = None
