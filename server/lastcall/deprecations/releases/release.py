"""One release of the libraries, with what reads it."""

from pathlib import Path

from lastcall.deprecations.notice import Notice, Use
from lastcall.deprecations.releases.elsewhere import Elsewhere
from lastcall.deprecations.replacements.changes import Readers
from lastcall.deprecations.tags.notices import TypeScriptNotices
from lastcall.deprecations.warnings.errors import CertainError
from lastcall.deprecations.warnings.notices import PythonNotices
from lastcall.routes import Route
from lastcall.semantic.lookup.modules import Modules, is_python_file
from lastcall.semantic.lookup.routes import Lookup
from lastcall.semantic.lookup.values import Scope


class ReadRelease:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.lookup = Lookup(modules)
        self.python = PythonNotices(self.lookup)
        self.typescript = TypeScriptNotices(self.lookup)
        self.elsewhere = Elsewhere(self.lookup)
        self._errors: dict[tuple[Scope | None, Route], CertainError | None] = {}

    @property
    def readers(self) -> Readers:
        return Readers(self.lookup, self.python, self.typescript)

    def forget_own_files(self) -> None:
        self._errors.clear()
        self.lookup.forget_own_files()
        self.typescript.forget_own_files()
        self.python = PythonNotices(self.lookup)

    def error_on_read(self, importer: Path, route: Route) -> CertainError | None:
        """What reading a Python name is sure to raise."""
        key = (self.lookup.types.names.module(importer, route.start), route)
        if key not in self._errors:
            self._errors[key] = self.python.certain_error(importer, Use(route, "read"))
        return self._errors[key]

    def notices(self, importer: Path, use: Use) -> tuple[Notice, ...]:
        return (self.python if is_python_file(importer) else self.typescript).notices(importer, use)
