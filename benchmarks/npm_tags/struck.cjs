// Prints, as JSON, what the TypeScript language service strikes through in the `code` folder of a project.
const fs = require("node:fs");
const path = require("node:path");

const [compiler, root] = process.argv.slice(2);
const ts = require(compiler);

const files = ts.sys.readDirectory(path.join(root, "code"), [".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs"]);
const options = {
  allowJs: true,
  jsx: ts.JsxEmit.ReactJSX,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  strict: true,
  target: ts.ScriptTarget.ESNext,
  types: ["*"],
};
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getCompilationSettings: () => options,
  getCurrentDirectory: () => root,
  getDefaultLibFileName: ts.getDefaultLibFilePath,
  getScriptFileNames: () => files,
  getScriptSnapshot: (file) => (fs.existsSync(file) ? ts.ScriptSnapshot.fromString(ts.sys.readFile(file)) : undefined),
  getScriptVersion: () => "1",
});

const program = service.getProgram();
const checker = program.getTypeChecker();

function entry(kind, source, start, length, declaredIn) {
  const { line, character } = source.getLineAndCharacterOfPosition(start);
  const [file, text] = [path.relative(root, source.fileName), source.text.slice(start, start + length)];
  return { kind, file, line: line + 1, column: character + 1, text, declared_in: declaredIn?.fileName ?? "" };
}

function struck(source) {
  return service
    .getSuggestionDiagnostics(source.fileName)
    .filter((diagnostic) => diagnostic.reportsDeprecated)
    .map(({ start, length, relatedInformation }) => entry("struck", source, start, length, relatedInformation?.[0]?.file));
}

function keysOf(literal) {
  const expected = checker.getContextualType(literal);
  const alternatives = expected?.isUnion() ? expected.types : [expected];
  const declared = (key) => alternatives.flatMap((type) => type?.getProperty(key)?.declarations ?? []);
  return literal.properties.filter(({ name }) => name?.text).map(({ name }) => [name, declared(name.text)]);
}

function reExport(specifier) {
  const symbol = checker.getImmediateAliasedSymbol(checker.getSymbolAtLocation(specifier.name));
  const target = symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  return [symbol, target].map((each) => [specifier.propertyName ?? specifier.name, each?.declarations ?? []]);
}

// The service strikes through no key of an object literal and no re-export, so the checker is asked what they name.
function unstruck(node, found = []) {
  const named = ts.isObjectLiteralExpression(node) ? keysOf(node) : ts.isExportSpecifier(node) ? reExport(node) : [];
  for (const [name, declarations] of named) {
    if (declarations.length && declarations.every((each) => ts.getJSDocDeprecatedTag(each))) {
      found.push(entry("unstruck", node.getSourceFile(), name.getStart(), name.getWidth(), declarations[0].getSourceFile()));
    }
  }
  ts.forEachChild(node, (child) => void unstruck(child, found));
  return found;
}

const sources = files.map((file) => program.getSourceFile(file));
console.log(JSON.stringify(sources.flatMap((source) => [...struck(source), ...unstruck(source)])));
