// Starts each program's `app` on a free local port, and writes what it answers to one request.
const { readFileSync } = require("fs");
const { request } = require("http");
const { createRequire } = require("module");

const headers = { "content-type": "application/x-www-form-urlencoded", "content-length": 6, referer: "/home" };

async function answer(program) {
  const app = new Function("require", `${program}\nreturn app;`)(createRequire(`${process.cwd()}/`));
  const server = app.set("env", "test").listen(0, "127.0.0.1");
  await new Promise((resolve) => server.once("listening", resolve));
  const options = { host: "127.0.0.1", port: server.address().port, path: "/users/5", headers };
  const response = await new Promise((resolve) => request(options, resolve).end("a[b]=1"));
  return `${response.statusCode} ${response.headers.location} ${(await response.toArray()).join("")}`;
}

(async () => {
  const outcomes = {};
  for (const program of JSON.parse(readFileSync(0, "utf8"))) {
    outcomes[program] = await answer(program).catch((error) => `failed: ${error}`);
  }
  process.stdout.write(JSON.stringify(outcomes), () => process.exit(0));
})();
