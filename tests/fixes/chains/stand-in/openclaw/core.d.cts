type Tool = { name: string; execute(): unknown };

export type OpenClawPluginApi = {
  runtime: { agent: { session: typeof import("./store.cjs") } };
  on(name: string, handler: () => unknown): void;
  registerCommand(command: { name: string; handler(): unknown }): void;
  registerTool(tool: Tool | (() => Tool)): void;
};
