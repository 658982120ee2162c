// Prints the licence of each npm package that esbuild has put into the extension.
import fs from "node:fs";

const { inputs } = JSON.parse(fs.readFileSync("out/meta.json", "utf8"));
const folders = new Set(Object.keys(inputs).flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
for (const folder of [...folders].sort()) {
  const { name, version } = JSON.parse(fs.readFileSync(`${folder}/package.json`, "utf8"));
  const files = fs.readdirSync(folder).filter((file) => /^(licen|notice|thirdparty)/i.test(file));
  if (files.length === 0) throw new Error(`${name} has no licence file.`);
  const texts = files.map((file) => fs.readFileSync(`${folder}/${file}`, "utf8").trim());
  console.log([`======== ${name} ${version}`, ...texts, ""].join("\n\n"));
}
