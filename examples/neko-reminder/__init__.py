"""Reminds the user of something."""

from plugin._types.result import Ok
from plugin.sdk.plugin import NekoPluginBase, neko_plugin, plugin_entry


@neko_plugin
class Reminder(NekoPluginBase):
    @plugin_entry(id="remind")
    async def remind(self, text: str, **_: object):
        self.push_message(
            source="reminder",
            content=f"别忘了 {text}",  # shown as it is typed
            delivery="silent",
        )
        return Ok({"sent": True})
