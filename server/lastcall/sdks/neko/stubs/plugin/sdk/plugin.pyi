"""Just enough of the SDK for jedi to tell a plugin, its context and its bus apart."""

from typing import TypeVar

from .shared.core.bus_context import SdkBusContext
from .shared.core.context import SdkContext

_Class = TypeVar("_Class")

class NekoPluginBase:
    ctx: SdkContext
    bus: SdkBusContext

class PluginRouter:
    ctx: SdkContext
    main_plugin: NekoPluginBase
    _main_plugin: NekoPluginBase

def neko_plugin(cls: _Class) -> _Class: ...
