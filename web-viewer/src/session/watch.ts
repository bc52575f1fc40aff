import { faultsOf } from "../plant/faults";
import { mostIndividuals, type Plant } from "../plant/plant";
import { followedBy } from "../schematic/scene";
import { followedIn } from "../solids/measures";
import { arrayFor } from "./arrays";
import type { Watch } from "./link";
import type { World } from "./world";

// With more variables than this, decoding them all takes longer than drawing.
const mostVariables = 2500;

interface Needs {
  paths: string[];
  arrays: string[];
}

const needsByPlant = new WeakMap<Plant, Needs>();

/** What the solids follow. A variable of many like parts comes as an array. */
function needsOfScene({ plant, schematic }: World): Needs {
  const groups = new Map<string, string[]>();
  for (const path of followedIn(schematic.scene)) {
    const name = arrayFor(path, plant)?.name ?? "";
    if (!groups.get(name)?.push(path)) groups.set(name, [path]);
  }
  const arrays = [...groups].filter(([name, paths]) => name && paths.length > mostIndividuals).map(([name]) => name);
  return { arrays, paths: [...groups].flatMap(([name, paths]) => (arrays.includes(name) ? [] : paths)) };
}

/** What is drawn, the scenario's own variables, and the faults of all but a crowd that is drawn from arrays. */
function needsOf(world: World): Needs {
  const { plant, schematic } = world;
  const { paths, arrays } = needsOfScene(world);
  const flows = schematic.wires.flatMap(({ runs }) => runs.flatMap(({ flow }) => flow?.source.value ?? []));
  const drawn = schematic.figures.flatMap((figure) => followedBy(figure, schematic));
  const isPacked = (path: string) => arrays.some((name) => name.startsWith(`${plant.partOf(path)?.types[0]}.`));
  const others = [...(plant.scenario?.variables ?? []), ...faultsOf(plant).filter(({ path }) => !isPacked(path))];
  return { arrays, paths: [...flows, ...drawn, ...paths, ...others.map(({ path }) => path)] };
}

/** What frames must carry: everything of a small plant, and of a large one or a crowd what is needed or `wanted`. */
export function watchFor(world: World, wanted: string[]): Watch {
  const { plant, schematic } = world;
  const needs = needsByPlant.get(plant) ?? needsOf(world);
  needsByPlant.set(plant, needs);
  const { arrays } = needs;
  if (plant.variables.size <= mostVariables && arrays.length === 0) return { selection: {}, frameRate: 20 };
  const paths = [...new Set([...wanted, ...needs.paths])].filter((path) => path && plant.partOf(path));
  const solid = Boolean(schematic.scene?.forms.length);
  return { selection: { paths, arrays, singlePrecision: true, allParts: solid }, frameRate: solid ? 20 : 4 };
}
