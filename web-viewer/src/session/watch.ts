import type { Binding } from "#proto/schematic";
import { Variable_Kind } from "#proto/world";
import { within } from "../schematic/scene";
import type { Watch } from "./link";
import type { World } from "./world";

// With more variables than this, decoding them all takes longer than drawing.
const mostVariables = 2500;

/** What frames must carry: everything of a small plant, and of a large one what is drawn, set wrong or `wanted`. */
export function watchFor({ plant, schematic }: World, wanted: string[]): Watch {
  if (plant.variables.size <= mostVariables) return { paths: [], frameRate: 20 };
  const paths = new Set(wanted.filter(Boolean));
  const follow = (binding: Binding | undefined, part = "") => {
    if (binding?.source.case === "variable") paths.add(within(part, binding.source.value));
    if (binding?.source.case === "mode") paths.add(part);
  };
  for (const { part, symbol, flow } of schematic.figures) {
    follow(flow);
    const shapes = schematic.symbols[symbol]?.shapes ?? [];
    for (const binding of shapes.flatMap((shape) => shape.bindings)) follow(binding, part);
  }
  for (const run of schematic.wires.flatMap((wire) => wire.runs)) follow(run.flow);
  for (const { path, kind } of plant.variables.values()) if (kind === Variable_Kind.FAULT) paths.add(path);
  return { paths: [...paths].filter((path) => plant.partOf(path)), frameRate: 4 };
}
