import { Type_Kind, type Variable } from "#proto/world";
import { callStatement, offerToMove } from "../plant/offers";
import { rangeOf, setting } from "../session/control";
import type { Visit } from "../session/visit";
import { within, type Placed } from "./scene";

/** The way in which the user can work a symbol. */
export interface Handle {
  /** Set if the role moves the input itself. */
  direct?: { variable: Variable; low: number; high: number; step: number };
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
  if (!symbol.handle || !part || !visit.isNow || !world.isPresent(part.path)) return undefined;
  const path = within(part.path, symbol.handle);
  const variable = world.plant.variables.get(path);
  const value = world.number(path);
  const traits = { isSwitch: variable?.type?.kind === Type_Kind.BOOL, springsBack: symbol.springsBack, value };

  const range = variable && world.plant.canSet(variable) && rangeOf(variable);
  if (range) {
    const notch = range.step === 1 ? 1 : 10 * range.step;
    const moved = (up: boolean) => Math.min(Math.max((value || 0) + (up ? notch : -notch), range.low), range.high);
    return { ...traits, direct: { variable, ...range }, nudge: (up) => setting(variable, moved(up)) };
  }
  const nudge = (up: boolean) => {
    const offer = offerToMove(part, symbol.handle, up, world.plant);
    return offer && callStatement(offer);
  };
  return (nudge(true) ?? nudge(false)) ? { ...traits, nudge } : undefined;
}
