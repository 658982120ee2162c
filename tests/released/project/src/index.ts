import { open, shout } from "acme/core";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/core";

export default async function register(api: OpenClawPluginApi) {
  const sessions = api.runtime.agent.session;
  api.on("deactivate", () => shout("再见 🦞"));
  api.on("deactivate", open); // lastcall: ignore[openclaw/deactivate-hook, acme]

  // lastcall: ignore[openclaw/sync-get-session-entry] until=2026-12-28
  sessions.getSessionEntry({ sessionKey: "hidden" });
  /* lastcall: ignore[openclaw/sync-get-session-entry] until=2026-12-01 */
  sessions.getSessionEntry({ sessionKey: "shown again" });
  sessions.readSessionUpdatedAt({ sessionKey: "ignored" });
  api.logger.info("ready"); // lastcall: ignore[openclaw/deactivate-hook]
}
