export type Target = { sessionKey: string };
export type Entry = { sessionId: string; updatedAt: number };

export function getSessionEntry(target: Target): Entry | undefined;
export function readSessionUpdatedAt(target: Target): number | undefined;
