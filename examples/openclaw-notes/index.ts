// Written for OpenClaw 2026.3.13. 2026.9.6 refuses it until `lastcall fix --review --target openclaw=2026.9.6`.
import { emptyPluginConfigSchema, type OpenClawPluginApi } from "openclaw/plugin-sdk";
import { noteTools } from "./src/tools.js";

export default {
  id: "notes",
  name: "Notes",
  configSchema: emptyPluginConfigSchema(),
  async register(api: OpenClawPluginApi) {
    const notes: string[] = [];
    const config = api.runtime.config.loadConfig();
    api.logger.debug?.(`Keeping notes for ${config.agents?.list?.length ?? 1} agents`);

    for (const tool of noteTools(notes)) api.registerTool(tool);
    api.on("message_received", (event) => {
      if (event.content.startsWith("Note:")) notes.push(event.content);
    });
    api.on("deactivate", () => api.logger.info(`Dropping ${notes.length} notes`));
  },
};
