// Turns the protocol's definition into TypeScript, in generated/.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

export function generate() {
  const proto = join(root, "..", "proto");
  const out = join(root, "generated");
  const files = readdirSync(join(proto, "isqs/v1")).filter((name) => name.endsWith(".proto"));
  mkdirSync(out, { recursive: true });
  execFileSync(
    "protoc",
    [
      `--plugin=${join(root, "node_modules/.bin/protoc-gen-es")}`,
      `--es_out=${out}`,
      "--es_opt=target=ts",
      `--proto_path=${proto}`,
      ...files.map((name) => `isqs/v1/${name}`),
    ],
    { stdio: "inherit" },
  );
}

if (process.argv[1] === fileURLToPath(import.meta.url)) generate();
