// Writes the viewer's files to the folder that is given, or to dist/.

import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { bundler } from "./bundle.js";
import { generate, root } from "./generate.js";

const out = resolve(process.argv[2] ?? join(root, "dist"));

generate();
const { make, dispose } = await bundler({ minify: true });
const files = await make().finally(dispose);

mkdirSync(out, { recursive: true });
const outdated = readdirSync(out).filter((name) => /-[A-Z0-9]{8}\.(js|css|woff2)$/.test(name) && !files.has(name));
for (const name of outdated) rmSync(join(out, name));
for (const [name, content] of files) writeFileSync(join(out, name), content);
