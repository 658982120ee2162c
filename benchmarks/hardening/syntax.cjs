// Prints, as JSON, the number of syntax errors that the TypeScript compiler sees in each file.
const fs = require("node:fs");
const [compiler, ...paths] = process.argv.slice(2);
const ts = require(compiler);

function errors(path) {
  let text = fs.readFileSync(path, "utf8");
  if (/\.(vue|svelte)$/.test(path)) {
    text = [...text.matchAll(/<script\b[^>]*>(.*?)<\/script>/gs)].map((block) => block[1]).join("\n");
  }
  return ts.createSourceFile(path, text, ts.ScriptTarget.Latest).parseDiagnostics.length;
}

console.log(JSON.stringify(paths.map(errors)));
