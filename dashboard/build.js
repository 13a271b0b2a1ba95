// usage: node build.js FOLDER
// Writes the page into FOLDER, with the licences of the libraries that are bundled in it.

import { copyFile, readFile, readdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import process from "node:process";
import { URL, fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const folder = resolve(process.argv[2]);

async function readJson(...path) {
  return JSON.parse(await readFile(join(here, ...path), "utf8"));
}

async function licences() {
  const { packages } = await readJson("package-lock.json");
  const notices = ["The dashboard of drover contains these libraries.\n"];
  for (const [path, { dev, version }] of Object.entries(packages)) {
    if (path === "" || dev) continue;
    const { name } = await readJson(path, "package.json");
    const text = await readFile(join(here, path, "LICENSE"), "utf8");
    notices.push(`==== ${name} ${version}\n\n${text}`);
  }
  return notices.join("\n");
}

await build({
  absWorkingDir: here,
  entryPoints: ["src/main.tsx", "src/styles/all.css"].map((file) => ({ in: file, out: "app" })),
  outdir: folder,
  bundle: true,
  minify: true,
  target: "es2022",
  legalComments: "none",
  logLevel: "warning",
});
for (const file of await readdir(join(here, "static"))) {
  await copyFile(join(here, "static", file), join(folder, file));
}
await writeFile(join(folder, "licenses.txt"), await licences());
