// Runs programs a line at a time. Reads a JSON list of them, and writes for each the outcome of every line.
const { readFileSync, writeFileSync } = require("fs");
const { inspect } = require("util");

let warnings = [];
process.emitWarning = (message) => warnings.push(String(message));
console.log = () => {};

function outcomes(program) {
  const found = [];
  const record = (line, run) => {
    warnings = [];
    try {
      const value = run();
      found.push({ line, value: inspect(value), warnings });
      return value;
    } catch (error) {
      found.push({ line, error: String(error), warnings });
    }
  };
  const lines = program.trim().split("\n").map((text, index) => {
    const [, declaration = "", code] = /^(const [^=]+= )?(.*);$/.exec(text);
    return `${declaration}record(${index + 1}, () => (${code}))${declaration && " ?? {}"};`;
  });
  new Function("record", "require", "module", lines.join("\n"))(record, require, module);
  return found;
}

const programs = JSON.parse(readFileSync(0, "utf8"));
writeFileSync("outcomes.json", JSON.stringify(Object.fromEntries(programs.map((each) => [each, outcomes(each)]))));
process.exit(0);
