"""What to write instead of a deprecated use: the call that it forwards to, or the name that its notice gives."""

from typing import NamedTuple

from lastcall.deprecations.sentences import replacement_in
from lastcall.deprecations.warnings import calls, classes, verdicts
from lastcall.deprecations.warnings.bindings import Declared
from lastcall.deprecations.warnings.evaluator import value_of
from lastcall.deprecations.warnings.program import Program
from lastcall.deprecations.warnings.run import MISSING
from lastcall.deprecations.warnings.signatures import unwrapped
from lastcall.deprecations.warnings.subjects import Subject
from lastcall.deprecations.warnings.values import Arguments, Class, Function, Globals, Instance, Partial, Value


class Fix(NamedTuple):
    rename: str | None = None
    template: str | None = None
    imports: tuple[str, ...] = ()

    def respelled(self, module: str, specifier: str) -> "Fix":
        """The same fix, with `specifier` in each import from `module`."""
        symbols = (symbol.partition("#") for symbol in self.imports)
        return self._replace(imports=tuple(f"{specifier if m == module else m}#{name}" for m, _, name in symbols))


def is_public(dotted_name: str) -> bool:
    return not any(part.startswith("_") for part in dotted_name.split("."))


def public_home(program: Program, start: Globals, modules: list[str], name: str, value: Value) -> Globals | None:
    """The first public module that exports the value under this name: one of `modules`, or a package above one."""
    for module_name in modules:
        parts = module_name.split(".")
        for home in (".".join(parts[: count + 1]) for count in range(len(parts))):
            found = program.module(start, home) if is_public(f"{home}.{name}") else None
            if isinstance(found, Globals) and exports(program, found, name, value):
                return found
    return None


def exports(program: Program, module: Globals, name: str, value: Value) -> bool:
    """Whether the module offers the value under this name. A plain module's imports are its own affair."""
    summary = module.module.summary
    is_offered = name in summary.declarations or module.module.path.stem == "__init__"
    if summary.star_names is not None:
        is_offered = name in summary.star_names or (name in summary.declarations and module.module.is_own)
    return is_offered and program.exported(module, name) is value and verdicts.of_import(program, module) is None


def named_replacement(program: Program, subject: Subject, text: str, arguments: Arguments | None) -> Fix | None:
    """A rename to the one thing that the text names, if it exists and takes the same call without a warning."""
    advised = replacement_in(text, subject.name)
    if advised is None or not is_public(advised):
        return None
    *path, name = advised.split(".")
    holder = _holder(program, subject, path, name)
    if holder is None or (holder is subject.holder and name == subject.name):
        return None
    new = subject._replace(holder=holder, name=name)
    if not _is_like(program, subject, new, arguments):
        return None
    if verdicts.verdicts(program, new, "call" if arguments else "read", arguments or Arguments()):
        return None
    return Fix(name if holder is subject.holder else f"{holder.name}#{name}")


def _holder(program: Program, subject: Subject, path: list[str], name: str) -> Value:
    """What to take the name from, given the dotted path that the notice puts before it."""
    if not isinstance(subject.holder, Globals):
        class_ = subject.holder.of if isinstance(subject.holder, Instance) else subject.holder
        owners = {each.name.lower() for each in class_.ancestry if isinstance(each, Class)}
        return subject.holder if not path or path[-1].lower() in (*owners, "self", "cls") else None
    declaring = program.bindings.running(subject.module)
    prefix = ".".join(path)
    starts = [each for each in (subject.holder, declaring) if f".{each.name}".endswith(f".{prefix}") or not path]
    package = subject.module.name.partition(".")[0]
    # The package's name, or its customary short form, as `np` is of `numpy`.
    if path and (path[0] == package or (len(path[0]) == 2 and path[0][0] == package[:1] and path[0][1] in package)):
        starts.append(program.module(declaring, ".".join([package, *path[1:]])))
    for start in starts:
        value = program.exported(start, name) if isinstance(start, Globals) else MISSING
        if value is MISSING:
            continue
        if exports(program, subject.holder, name, value):
            return subject.holder
        if path and is_public(start.name) and exports(program, start, name, value):
            return start
        found = program.bindings.exported(start, name)
        homes = [start.name, found.namespace.name] if isinstance(found, Declared) else [start.name]
        return public_home(program, declaring, homes, name, value)
    return None


def member_of(program: Program, subject: Subject) -> Value:
    """The subject as its module or class holds it, so that a property is not read."""
    if isinstance(subject.holder, Globals):
        return value_of(program, subject.read)
    class_ = subject.holder.of if isinstance(subject.holder, Instance) else subject.holder
    return value_of(program, lambda run: classes.inherited(run, class_, subject.name))


def _is_like(program: Program, old: Subject, new: Subject, arguments: Arguments | None) -> bool:
    before, after = member_of(program, old), member_of(program, new)
    if after is MISSING:
        return False
    if before is after:
        return True
    old_value, new_value = (value_of(program, each.read) for each in (old, new))
    old_function, new_function = (function_of(program, each) for each in (old_value, new_value))
    if old_function is None and new_function is None:
        # Two properties, or two attributes, of one object.
        return not isinstance(old.holder, Globals) and not isinstance(before, Function) and arguments is None
    if not (old_function and new_function) or isinstance(old_value, Class) != isinstance(new_value, Class):
        return False
    if type(old_function[0].node) is not type(new_function[0].node):
        return False
    if arguments is None or arguments.is_open:
        return _parameter_names(*old_function) == _parameter_names(*new_function)
    count = len(arguments.positional)
    old_names, new_names = (_parameter_names(*each)[:count] for each in (old_function, new_function))
    # A parameter of another name may well take another kind of value.
    if any(old.strip("_") != new.strip("_") for old, new in zip(old_names, new_names, strict=False)):
        return False
    given = arguments.after(Arguments((None,) * new_function[1]))
    return isinstance(value_of(program, lambda run: calls.parameters(run, new_function[0], given)), dict)


def function_of(program: Program, callee: Value) -> tuple[Function, int] | None:
    """The function that takes a call's arguments, and how many it is handed before them."""
    skipped = 0
    if isinstance(callee, Class):
        class_ = callee
        callee, skipped = value_of(program, lambda run: classes.inherited(run, class_, "__init__")), 1
    elif isinstance(callee, Partial):
        callee, skipped = callee.callee, len(callee.arguments.positional)
    function = unwrapped(callee)
    return (function, skipped) if isinstance(function, Function) else None


def _parameter_names(function: Function, skipped: int) -> list[str]:
    taken = function.node.args
    return [each.arg for each in (*taken.posonlyargs, *taken.args, *taken.kwonlyargs)][skipped:]


def parameter_name(program: Program, subject: Subject, position: int) -> str | None:
    function = function_of(program, value_of(program, subject.read))
    names = _parameter_names(*function) if function else []
    return names[position] if position < len(names) and function and not function[0].node.args.vararg else None
