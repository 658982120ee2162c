"""Reads and sets attributes, through properties, descriptors and `__getattr__`."""

import inspect
from types import SimpleNamespace

from lastcall.deprecations.warnings import classes, operations, signatures, standard
from lastcall.deprecations.warnings.run import FORGOTTEN, MISSING, Evaluation, Raised
from lastcall.deprecations.warnings.values import (
    CONTAINERS,
    HOLE,
    SCALARS,
    UNKNOWN,
    Arguments,
    Class,
    Closure,
    Globals,
    HasAttributes,
    InstanceValue,
    Partial,
    Symbolic,
    Value,
    Wrapper,
)

_ACCESSORS = {"getter": "fget", "setter": "fset", "deleter": "fdel"}
# No warning depends on these, so setting them is skipped.
_IGNORED = frozenset({"__doc__", "__signature__", "__annotations__"})


def attribute(run: Evaluation, owner: Value, name: str) -> Value:
    if name == "__class__":
        return classes.class_of(run, owner)
    if isinstance(owner, HasAttributes) and name == "__doc__":
        return Symbolic(str)
    if isinstance(owner, Globals):
        return _of_module(run, owner, name)
    if isinstance(owner, Class):
        return _of_class(run, owner, name)
    if isinstance(owner, InstanceValue):
        return _of_instance(run, owner, name)
    if isinstance(owner, HasAttributes) and name in owner.attributes:
        return owner.attributes[name]
    if isinstance(owner, Closure):
        return signatures.attribute(run, owner, name)
    if isinstance(owner, Wrapper):
        return _of_wrapper(run, owner, name)
    if isinstance(owner, Partial):
        return attribute(run, owner.callee, name) if isinstance(owner.callee, Closure) else run.unknown()
    return _of_data(run, owner, name)


def set_attribute(run: Evaluation, owner: Value, name: str, value: Value) -> None:
    if name in _IGNORED or not isinstance(owner, HasAttributes):
        return
    member = classes.inherited(run, owner.of, name) if isinstance(owner, InstanceValue) else MISSING
    if isinstance(member, Wrapper) and "fset" in member.attributes:
        _call_accessor(run, owner, member.attributes["fset"], Arguments((owner, value)))
    elif isinstance(member, InstanceValue) and isinstance(
        setter := classes.inherited(run, member.of, "__set__"), Closure
    ):
        _call_accessor(run, owner, setter, Arguments((member, owner, value)))
    elif isinstance(owner, InstanceValue) and not run.stack and not run.is_muted:
        run.call(classes.inherited(run, owner.of, "__setattr__"), Arguments((owner, name, value)))
    else:
        run.store(owner, name, value)


def _call_accessor(run: Evaluation, owner: Value, accessor: Value, arguments: Arguments) -> Value:
    """Call a getter or a setter. Its warnings count only if the user's own line reads or sets the property."""
    if not run.stack and (run.explains_errors or not run.is_muted):
        return run.call(accessor, arguments)
    if not run.stack or not isinstance(owner, InstanceValue) or not owner.is_new:
        return run.unknown()
    frame = run.stack[-1]
    muted, frame.mutes = frame.mutes, True
    try:
        return run.call(accessor, arguments)
    finally:
        frame.mutes = muted


def _of_module(run: Evaluation, module: Globals, name: str) -> Value:
    if name == "__dict__":
        return Wrapper("globals", module)
    found = module.name if name == "__name__" else run.names.exported(module, name)
    if found is not MISSING:
        return found
    getattr_ = run.names.member(module, "__getattr__")
    if run.is_muted or run.stack or not run.names.may_warn(getattr_):
        found = run.names.type_checking_import(module, name)
    if found is not MISSING:
        return found
    if getattr_ is MISSING:
        is_absent = run.explains_errors and run.names.binds(module, name) is False
        return MISSING if is_absent else Symbolic(name=f"{module.name}.{name}")
    if run.stack and not (run.explains_errors and run.names.binds(module, name) is False):
        return run.names.module_getattr(module, name)
    try:
        return run.call(getattr_, Arguments((name,)))
    except Raised:
        return MISSING


def _of_class(run: Evaluation, class_: Class, name: str) -> Value:
    if name in ("__name__", "__qualname__", "__module__"):
        return {"__name__": class_.node.name, "__qualname__": class_.name, "__module__": class_.module.name}[name]
    member = classes.inherited(run, class_, name)
    if member is not MISSING:
        return bound(run, member, None, class_)
    meta = classes.metaclass(run, class_)
    if isinstance(meta, Class):
        member = classes.inherited(run, meta, name)
        return _class_getattr(run, class_, meta, name) if member is MISSING else bound(run, member, class_, meta)
    return Symbolic(name=f"builtins.object.{name}") if hasattr(object, name) else run.unknown()


def _of_instance(run: Evaluation, instance: InstanceValue, name: str) -> Value:
    if name in instance.attributes:
        return instance.attributes[name]
    member = classes.inherited(run, instance.of, name)
    is_complete = instance.is_new and FORGOTTEN not in instance.attributes
    if member is MISSING:
        is_assigned = any(
            isinstance(each, Class) and name in each.declarations for each in classes.ancestry(run, instance.of)
        )
        # Only the checked use may reach `__getattr__`: any other name may have been set out of sight.
        if not is_assigned and not run.stack:
            return _class_getattr(run, instance, instance.of, name)
        return MISSING if is_complete and not is_assigned and not hasattr(object, name) else run.unknown()
    if isinstance(member, (*SCALARS, *CONTAINERS)) and not is_complete:
        # The instance, or a subclass, may have a value of its own.
        return Symbolic(text=member if isinstance(member, str) else HOLE)
    return bound(run, member, instance, instance.of)


def _class_getattr(run: Evaluation, owner: Value, class_: Value, name: str) -> Value:
    getattr_ = classes.inherited(run, class_, "__getattr__")
    return run.call(getattr_, Arguments((owner, name))) if isinstance(getattr_, Closure) else run.unknown()


def bound(run: Evaluation, member: Value, instance: Value, class_: Value) -> Value:
    """What a member of the class gives when it is read from `instance`, or with None from the class."""
    if isinstance(member, Wrapper) and member.kind in ("classmethod", "staticmethod"):
        return Partial(member.inner, Arguments((class_,))) if member.kind == "classmethod" else member.inner
    if isinstance(member, Wrapper) and member.kind in ("property", "classproperty"):
        receiver = class_ if member.kind == "classproperty" else instance
        return member if receiver is None else _call_accessor(run, receiver, member.inner, Arguments((receiver,)))
    if isinstance(member, InstanceValue) and isinstance(
        getter := classes.inherited(run, member.of, "__get__"), Closure
    ):
        return _call_accessor(run, instance, getter, Arguments((member, instance, class_)))
    is_method = isinstance(member, Closure | Wrapper) or (isinstance(member, Symbolic) and instance is not None)
    return (
        Partial(member, Arguments((instance,))) if is_method and instance is not None and _is_code(member) else member
    )


def _is_code(member: Value) -> bool:
    return not isinstance(member, Symbolic) or member.name.startswith("builtins.")


def _of_wrapper(run: Evaluation, wrapper: Wrapper, name: str) -> Value:
    if wrapper.kind == "super":
        owner, receiver = wrapper.inner
        class_ = receiver if isinstance(receiver, Class) else classes.class_of(run, receiver)
        member = classes.inherited(run, class_, name, after=owner)
        if member is MISSING:
            return Symbolic(name=f"builtins.object.{name}")
        is_static = isinstance(receiver, Class) or name == "__new__"
        return bound(run, member, None if is_static else receiver, class_)
    if wrapper.kind == "globals":
        return Partial(Symbolic(name="method"), Arguments((wrapper, name)))
    if wrapper.kind not in ("property", "classproperty"):
        return wrapper.inner if name in ("__func__", "__wrapped__") else attribute(run, wrapper.inner, name)
    if name in _ACCESSORS:
        return Partial(Symbolic(name="accessor"), Arguments((wrapper, _ACCESSORS[name])))
    return wrapper.inner if name in ("fget", "func") else None if name in _ACCESSORS.values() else MISSING


def _of_data(run: Evaluation, owner: Value, name: str) -> Value:
    if isinstance(owner, Symbolic) and owner.name:
        return standard.named(f"{owner.name}.{name}") if owner.is_foreign else Symbolic(name=f"{owner.name}.{name}")
    if name in operations.METHODS and (isinstance(owner, Symbolic) or hasattr(owner, name)):
        return Partial(Symbolic(name="method"), Arguments((owner, name)))
    if isinstance(owner, type):
        return (
            owner.__name__
            if name in ("__name__", "__qualname__")
            else Symbolic(name=f"builtins.{owner.__name__}.{name}")
        )
    if isinstance(owner, (*operations.SIGNATURE_PARTS, SimpleNamespace)) and not name.startswith("_"):
        value: Value = getattr(owner, name, UNKNOWN)
        if name == "parameters":
            return dict(value)
        return value if value is inspect.Parameter.empty or not callable(value) else UNKNOWN
    if isinstance(owner, (*SCALARS, *CONTAINERS)) and not hasattr(owner, name):
        return MISSING
    return run.unknown()
