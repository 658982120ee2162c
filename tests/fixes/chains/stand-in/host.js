// Loads one plugin, runs all that it registers, and prints the results with the keys that were read.
import * as session from "openclaw/plugin-sdk/session-store-runtime";

const jobs = [];
const { default: plugin } = await import(`./dist/${process.argv[2]}/index.js`);
const returned = (plugin.register ?? plugin)({
  runtime: { agent: { session } },
  on: (_name, handler) => jobs.push(handler),
  registerCommand: (command) => jobs.push(command.handler),
  registerTool: (tool) => jobs.push((typeof tool === "function" ? tool() : tool).execute),
});
if (returned) throw new Error("register must be synchronous");

const results = [];
for (const job of jobs) results.push(await job());
console.log(JSON.stringify({ results, reads: session.reads }, (_key, value) => (value?.then ? "a promise" : value)));
