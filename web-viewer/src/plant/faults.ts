// The statements that set faults.

import { Variable_Kind, type Variable } from "#proto/world";
import type { Plant } from "./plant";
import { splitOutside } from "./words";

export type Onset = { after: number } | { condition: string } | undefined;

export const faultsOf = (plant: Plant) => plant.variables.ofKind(Variable_Kind.FAULT);

/** `value` is in the language, and `growth` is the seconds that the fault takes to reach it. */
export function faultStatements({ path }: Variable, value: string, onset: Onset, growth: number): string {
  const change = growth > 0 ? `ramp ${path} to ${value} over ${growth} s` : `${path} := ${value}`;
  if (!onset) return change;
  return "after" in onset ? `wait ${onset.after} s; ${change}` : `wait until ${onset.condition}; ${change}`;
}

export function setsFault(statements: string, plant: Plant): boolean {
  const [, ramped, assigned] = /^ramp (.+?) to |^(.+?) := /.exec(splitOutside(statements, ";\n").at(-1) ?? "") ?? [];
  return plant.variables.get(ramped ?? assigned ?? "")?.kind === Variable_Kind.FAULT;
}
