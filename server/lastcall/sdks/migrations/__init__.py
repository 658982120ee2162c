"""The reshaping that the packs for major versions of libraries cannot say as data."""

from lastcall.deprecations.context import Check, Transform
from lastcall.sdks.migrations import express, numpy, pydantic, sqlalchemy

CHECKS: dict[str, Check] = {
    "implicit-default": pydantic.implicit_default,
    "is-no-tuple": sqlalchemy.is_no_tuple,
    "model-config": pydantic.model_config,
    "old-route-pattern": express.old_route_pattern,
    "unannotated-field": pydantic.unannotated_field,
}
TRANSFORMS: dict[str, Transform] = {
    "annotate-field": pydantic.annotate_field,
    "config-to-dict": pydantic.config_to_dict,
    "const-to-literal": pydantic.const_to_literal,
    "default-to-none": pydantic.default_to_none,
    "field-validator": pydantic.field_validator,
    "get-from-session": sqlalchemy.get_from_session,
    "respell-route": express.respell_route,
    "unpack-list": sqlalchemy.unpack_list,
    "use-asarray": numpy.use_asarray,
}
