// Makes the viewer's files in memory: index.html, licences.txt, and the rest under names that change with their content.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import * as esbuild from "esbuild";
import { root } from "./generate.js";

/** Gives a function that makes the files anew, as a map from name to content, and one that frees the bundler. */
export async function bundler({ minify }) {
  const context = await esbuild.context({
    absWorkingDir: root,
    entryPoints: { viewer: "src/main.tsx" },
    outdir: "dist",
    entryNames: "[name]-[hash]",
    chunkNames: "[name]-[hash]",
    assetNames: "[name]-[hash]",
    loader: { ".woff2": "file" },
    bundle: true,
    splitting: true,
    format: "esm",
    target: ["chrome111", "firefox115", "safari16.4"],
    legalComments: "none",
    minify,
    metafile: true,
    write: false,
  });
  return { make: async () => filesOf(await context.rebuild()), dispose: () => context.dispose() };
}

function filesOf({ outputFiles, metafile }) {
  const files = new Map(outputFiles.map((file) => [basename(file.path), file.contents]));
  const [script, { cssBundle }] = Object.entries(metafile.outputs).find(([, out]) => out.entryPoint === "src/main.tsx");
  const page = readFileSync(join(root, "src/index.html"), "utf8")
    .replace("main.tsx", basename(script))
    .replace("main.css", basename(cssBundle));
  return files.set("index.html", page).set("licences.txt", licences(Object.keys(metafile.inputs)));
}

function licences(inputs) {
  const packages = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const notices = [...packages].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
    return `${name} ${version} (${license})\n\n${licenceText(join(root, folder), license)}`;
  });
  return ["The isqs viewer includes these packages.", ...notices].join(`\n\n${"-".repeat(80)}\n`) + "\n";
}

/** A package that ships no text of its licence gets the notice at the head of its code, and the standard terms. */
function licenceText(folder, license) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (file) return readFileSync(join(folder, file), "utf8").trim();
  const heads = readdirSync(join(folder, "dist/esm"), { recursive: true })
    .filter((name) => name.endsWith(".js"))
    .sort()
    .flatMap(
      (name) => readFileSync(join(folder, "dist/esm", name), "utf8").match(/^\/\/ Copyright.*\n(\/\/.*\n)+/) ?? [],
    )
    .filter((head) => head.startsWith("// Copyright"));
  const apache = "/usr/share/common-licenses/Apache-2.0";
  const terms = license.includes("Apache-2.0") && existsSync(apache) ? readFileSync(apache, "utf8") : "";
  return [...new Set(heads), terms]
    .join("\n")
    .replace(/^\/\/ ?/gm, "")
    .trim();
}
