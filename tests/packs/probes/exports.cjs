// Writes the built-in modules, their exports and the members of their classes, spelled as a pack's symbols.
const names = [];
const add = (prefix, holder) => names.push(...Object.getOwnPropertyNames(holder).map((name) => prefix + name));

for (const name of require("module").builtinModules.filter((name) => !/^node:|tools/.test(name))) {
  names.push(name);
  const exported = /^(_|sys$|constants$)/.test(name) ? {} : require(name);
  add(`${name}#`, exported);
  for (const key of Object.keys(exported).filter((key) => /^[A-Z][a-z]/.test(key))) {
    for (let members = exported[key]?.prototype; members; members = Object.getPrototypeOf(members)) {
      add(`${name}#${key}.`, members);
    }
  }
}
require("fs").writeFileSync("outcomes.json", JSON.stringify(names));
process.exit(0);
