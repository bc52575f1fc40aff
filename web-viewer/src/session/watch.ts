import { Variable_Kind } from "#proto/world";
import { followedBy } from "../schematic/scene";
import { followedIn } from "../solids/measures";
import type { Watch } from "./link";
import type { World } from "./world";

// With more variables than this, decoding them all takes longer than drawing.
const mostVariables = 2500;

/** What frames must carry: everything of a small plant, and of a large one what is drawn, set wrong or `wanted`. */
export function watchFor({ plant, schematic }: World, wanted: string[]): Watch {
  if (plant.variables.size <= mostVariables) return { paths: [], frameRate: 20 };
  const flows = schematic.wires.flatMap(({ runs }) => runs.flatMap(({ flow }) => flow?.source.value ?? []));
  const drawn = schematic.figures.flatMap((figure) => followedBy(figure, schematic));
  const paths = new Set([...wanted, ...flows, ...drawn, ...followedIn(schematic.scene)].filter(Boolean));
  for (const { path, kind } of plant.variables.values()) if (kind === Variable_Kind.FAULT) paths.add(path);
  return { paths: [...paths].filter((path) => plant.partOf(path)), frameRate: schematic.scene?.forms.length ? 20 : 4 };
}
