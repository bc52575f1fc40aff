// What the numbers of a scene follow.

import type { Measure, Measure_Term, Scene, Solid } from "#proto/scene";

/** Of the variable that a term follows in one part's figure. It is empty for a mode. */
export function pathOf({ source }: Measure_Term, part: string): string {
  if (source.case === "path") return source.value;
  if (source.case !== "variable") return "";
  return part ? `${part}.${source.value}` : source.value;
}

export const termsOf = (measures: (Measure | undefined)[]) => measures.flatMap((measure) => measure?.terms ?? []);

export const termsOfPoints = ({ points }: Solid) => termsOf(points.flatMap(({ x, y, z }) => [x, y, z]));

export const withInner = (solids: Solid[]): Solid[] => solids.flatMap((solid) => [solid, ...withInner(solid.solids)]);

export const ownTerms = (solid: Solid) => [...termsOfPoints(solid), ...termsOf([solid.amount, ...solid.conditions])];

/** The variables that frames must carry for a scene to move. */
export function followedIn(scene: Scene | undefined): Set<string> {
  const paths = new Set<string>();
  for (const { solids, parts } of scene?.forms ?? []) {
    const terms = withInner(solids).flatMap(ownTerms);
    const distinct = new Map(terms.map((term) => [pathOf(term, "."), term]));
    for (const term of distinct.values()) for (const part of parts) paths.add(pathOf(term, part));
  }
  paths.delete("");
  return paths;
}
