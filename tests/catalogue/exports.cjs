// Prints what an unpacked release exports, as the TypeScript compiler reads it: {subpath: {name: isValue}}.
// A value is in the compiled entry file; a type is only in the declarations. Nothing of the release is run.
const fs = require("node:fs");
const path = require("node:path");
const ts = require("../node/node_modules/typescript");

const release = process.argv[2];
const entries = Object.entries(JSON.parse(fs.readFileSync(path.join(release, "package.json"))).exports)
  .map(([key, target]) => {
    const script = path.join(release, target.default ?? target);
    const types = target.types ? path.join(release, target.types) : script.replace(/js$/, "d.ts");
    return { subpath: key.replace(".", "openclaw"), script, types };
  })
  .filter(({ script }) => /\.m?js$/.test(script) && fs.existsSync(script));

const options = { module: ts.ModuleKind.NodeNext, noLib: true, types: [] };
const declared = ts.createProgram(entries.map(({ types }) => types), options);
const compiled = ts.createProgram(entries.map(({ script }) => script), { ...options, allowJs: true, noResolve: true });

function names(program, file, isValue) {
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(file);
  const symbol = source && checker.getSymbolAtLocation(source);
  return symbol ? checker.getExportsOfModule(symbol).map((found) => [found.name, isValue]) : [];
}

const exported = entries.map(({ subpath, script, types }) => [
  subpath,
  Object.fromEntries([...names(declared, types, false), ...names(compiled, script, true)]),
]);
console.log(JSON.stringify(Object.fromEntries(exported)));
