"""The former name of `attribute_refs`."""

from lastcall.deprecations.warnings.attribute_refs import AttributeRef

Subject = AttributeRef
