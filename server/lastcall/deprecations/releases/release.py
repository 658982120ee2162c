"""One release of the libraries, with what reads it."""

from pathlib import Path

from lastcall.deprecations.notice import Notice, Use
from lastcall.deprecations.releases.elsewhere import Elsewhere
from lastcall.deprecations.replacements.changes import Readers
from lastcall.deprecations.tags.notices import TypeScriptNotices
from lastcall.deprecations.warnings.notices import PythonNotices
from lastcall.semantic.lookup.modules import Modules, is_python_file
from lastcall.semantic.lookup.routes import Lookup


class ReadRelease:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.lookup = Lookup(modules)
        self.python = PythonNotices(self.lookup)
        self.typescript = TypeScriptNotices(self.lookup)
        self.elsewhere = Elsewhere(self.lookup)

    @property
    def readers(self) -> Readers:
        return Readers(self.lookup, self.python, self.typescript)

    def forget_own_files(self) -> None:
        self.lookup.forget_own_files()
        self.typescript.forget_own_files()
        self.python = PythonNotices(self.lookup)

    def notices(self, importer: Path, use: Use) -> tuple[Notice, ...]:
        return (self.python if is_python_file(importer) else self.typescript).notices(importer, use)
