import { Type_Kind, type Variable } from "#proto/world";
import { callStatement, offerToMove } from "../plant/offers";
import { notched, rangeOf, setting, type Range } from "../session/control";
import type { Visit } from "../session/visit";
import { within, type Placed } from "./scene";

/** The way in which the user can work a symbol. */
export interface Handle {
  /** Set if the role moves the input itself. */
  direct?: Range & { variable: Variable };
  isSwitch: boolean;
  springsBack: boolean;
  /** Where it stands, or NaN if the role does not see that. */
  value: number;
  /** The statement that moves it one way: a notch if the role sets it, and otherwise by an action. */
  nudge(up: boolean): string | undefined;
}

export function handleOf({ figure, symbol }: Placed, visit: Visit): Handle | undefined {
  const { world } = visit;
  const part = world.plant.parts.get(figure.part);
  // Links cover a map, and a hand that pans it must not shut them.
  if (world.schematic.map && visit.selected.value !== figure.part) return undefined;
  if (!symbol.handle || !part || !visit.isNow || !world.isPresent(part.path)) return undefined;
  const path = within(part.path, symbol.handle);
  const variable = world.plant.variables.get(path);
  const value = visit.live?.intended(path) ?? world.number(path);
  const traits = { isSwitch: variable?.type?.kind === Type_Kind.BOOL, springsBack: symbol.springsBack, value };

  const range = variable && world.plant.canSet(variable) && rangeOf(variable);
  if (range) {
    return {
      ...traits,
      direct: { variable, ...range },
      nudge: (up) => setting(variable, notched(value || 0, up, range)),
    };
  }
  const nudge = (up: boolean) => {
    const offer = offerToMove(part, symbol.handle, up, world.plant);
    return offer && callStatement(offer);
  };
  return (nudge(true) ?? nudge(false)) ? { ...traits, nudge } : undefined;
}
