import { buildHelpMessage } from "openclaw/plugin-sdk/command-auth";
import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";
import { describeSession } from "./src/sessions.js";
import { setRuntime } from "./src/runtime.js";

export default definePluginEntry({
  id: "standup",
  name: "Standup",
  description: "Tells the agent when a session was last active.",
  register(api) {
    setRuntime(api.runtime);
    api.logger.info(buildHelpMessage(api.config));

    api.on("before_prompt_build", async (_event, ctx) => { // lastcall: ignore[openclaw/conversation-access]
      return { prependContext: describeSession(ctx.sessionKey ?? "main") };
    });

    api.on("deactivate", () => api.logger.info("Standup stopped"));
  },
});
