import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const VENDOR = "../../static/vendor";
const HEADING = "## codemirror.min.js";
const read = (path) => readFileSync(path, "utf8");

// style-mod writes a <style> tag, which the Content-Security-Policy refuses. This makes it adopt a style sheet in a
// document too, as it already does in a shadow root.
const adoptStyles = {
  name: "adopt-styles",
  setup: ({ onLoad }) =>
    onLoad({ filter: /style-mod\.js$/ }, ({ path }) => {
      const contents = read(path).replace("!root.head && root.adoptedStyleSheets", "root.adoptedStyleSheets");
      if (contents === read(path)) throw new Error("style-mod has changed, so this patch no longer applies.");
      return { contents };
    }),
};

const { metafile } = await build({
  entryPoints: ["entry.js"],
  outfile: `${VENDOR}/codemirror.min.js`,
  bundle: true,
  minify: true,
  format: "esm",
  metafile: true,
  plugins: [adoptStyles],
});

const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
const byLicence = new Map();
for (const folder of new Set(folders.sort())) {
  const licence = read(`${folder}/LICENSE`).trim();
  byLicence.set(licence, [...(byLicence.get(licence) ?? []), folder]);
}
const notices = [...byLicence].map(([licence, group]) => {
  const packages = group.map((folder) => JSON.parse(read(`${folder}/package.json`)));
  return `From ${packages.map(({ name, version }) => `${name} ${version}`).join(", ")}:\n\n\`\`\`text\n${licence}\n\`\`\`\n`;
});
const others = read(`${VENDOR}/NOTICES.md`).split(/^(?=## )/m).filter((section) => !section.startsWith(HEADING));
const intro = "Built from npm packages by `bin/build-codemirror`, with one line of style-mod changed.\n";
writeFileSync(`${VENDOR}/NOTICES.md`, [`${others.join("").trimEnd()}\n`, `${HEADING}\n`, intro, ...notices].join("\n"));
