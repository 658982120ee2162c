import type { PluginRuntime } from "openclaw/plugin-sdk/core";
import { createPluginRuntimeStore } from "openclaw/plugin-sdk/runtime-store";

export const { setRuntime, getRuntime } = createPluginRuntimeStore<PluginRuntime>("Standup is not loaded");
