// Prints what each subpath of an unpacked release exports, as the TypeScript compiler reads it: {subpath: [name]}.
// A name counts if the declarations or the compiled entry file have it. Nothing of the release is run.
const fs = require("node:fs");
const path = require("node:path");

const [typescript, release] = process.argv.slice(2);
const ts = require(typescript);

const entries = Object.entries(JSON.parse(fs.readFileSync(path.join(release, "package.json"))).exports)
  .map(([key, target]) => [key.replace(".", "openclaw"), path.join(release, target.default ?? target), target.types])
  .filter(([, script]) => script.endsWith(".js") && fs.existsSync(script))
  .map(([subpath, script, types]) => [subpath, script, types ? path.join(release, types) : script.replace(/js$/, "d.ts")]);

const options = { module: ts.ModuleKind.NodeNext, noLib: true, types: [] };
const declared = ts.createProgram(entries.map(([, , types]) => types), options);
const compiled = ts.createProgram(entries.map(([, script]) => script), { ...options, allowJs: true, noResolve: true });

function names(program, file) {
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(file);
  const symbol = source && checker.getSymbolAtLocation(source);
  return symbol ? checker.getExportsOfModule(symbol).map((found) => found.name) : [];
}

const exported = entries.map(([subpath, script, types]) => [subpath, [...new Set([...names(declared, types), ...names(compiled, script)])]]);
console.log(JSON.stringify(Object.fromEntries(exported)));
