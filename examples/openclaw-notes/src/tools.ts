import type { AnyAgentTool } from "openclaw/plugin-sdk";

const reply = (text: string) => ({ content: [{ type: "text" as const, text }], details: {} });

export function noteTools(notes: string[]): AnyAgentTool[] {
  return [
    {
      name: "note_list",
      label: "List notes",
      description: "Lists the notes of this run.",
      parameters: { type: "object", properties: {} },
      execute: async () => reply(notes.join("\n")),
    },
    {
      name: "note_clear",
      label: "Clear notes",
      description: "Forgets all notes.",
      parameters: { type: "object", properties: {} },
      execute: async () => reply(`Forgot ${notes.splice(0).length} notes.`),
    },
  ];
}
