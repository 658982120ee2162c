import type { Entry, Target } from "./sync.cjs";

export function getSessionEntryAsync(target: Target): Promise<Entry | undefined>;
export function readSessionUpdatedAtAsync(target: Target): Promise<number | undefined>;
