import { getRuntime } from "./runtime.js";

export function describeSession(sessionKey: string): string {
  const updatedAt = getRuntime().agent.session.getSessionEntry({ sessionKey })?.updatedAt;
  return updatedAt ? `Last active ${new Date(updatedAt).toISOString()}.` : "This session is new.";
}
