// The numbers of a scene, as they follow the world.

import type { Measure, Measure_Term, Scene, Solid } from "#proto/scene";
import type { World } from "../session/world";

const pathFrom = (part: string, variable: string) => (part ? `${part}.${variable}` : variable);

function valueOf({ source, element }: Measure_Term, part: string, world: World): number {
  if (source.case === "mode") return Number(world.modes(part).includes(source.value));
  const path = pathFrom(part, source.value ?? "");
  const kind = world.value(path)?.kind;
  return kind?.case === "vector" ? (kind.value.elements[element] ?? NaN) : world.number(path);
}

/** NaN if it has no value. */
export function measured(measure: Measure | undefined, part: string, world: World): number {
  let sum = measure?.constant ?? NaN;
  for (const term of measure?.terms ?? []) {
    sum += term.factor * Math.min(Math.max(valueOf(term, part, world), term.low ?? -Infinity), term.high ?? Infinity);
  }
  return sum;
}

function termsIn({ points, amount, conditions, solids }: Solid): Measure_Term[] {
  const measures = [...points.flatMap(({ x, y, z }) => [x, y, z]), amount, ...conditions];
  return [...measures.flatMap((measure) => measure?.terms ?? []), ...solids.flatMap(termsIn)];
}

/** The paths that frames must carry for a scene to move. */
export function followedIn(scene: Scene | undefined): string[] {
  return (scene?.forms ?? []).flatMap(({ solids, parts }) => {
    const sources = solids.flatMap(termsIn).map(({ source }) => (source.case === "variable" ? source.value : ""));
    const names = [...new Set(sources)];
    return parts.flatMap((part) => names.map((name) => (name ? pathFrom(part, name) : part)));
  });
}
