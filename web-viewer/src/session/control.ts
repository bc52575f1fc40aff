import { Type_Kind, type Variable } from "#proto/world";
import { literal } from "../plant/quantities";
import type { Visit } from "./visit";

const paceMs = 150;
const shortestPressMs = 400;

export interface Range {
  low: number;
  high: number;
  step: number;
}

/** The ends of a control's travel, if it has them. */
export function rangeOf({ type, low, high }: Variable): Range | undefined {
  if (type?.kind === Type_Kind.BOOL) return { low: 0, high: 1, step: 1 };
  if (type?.kind === Type_Kind.ENUM) return { low: 0, high: type.enumValues.length - 1, step: 1 };
  if (low === undefined || high === undefined || !(high > low)) return undefined;
  return { low, high, step: type?.kind === Type_Kind.INT ? 1 : (high - low) / 100 };
}

/** The next tenth of a control's travel, or its next position if it has only some. */
export function notched(value: number, up: boolean, { low, high, step }: Range): number {
  const notch = step === 1 ? 1 : 10 * step;
  return Math.min(Math.max(low + (Math.round((value - low) / notch) + (up ? 1 : -1)) * notch, low), high);
}

export const setting = ({ path, type }: Variable, value: number) => `${path} := ${literal(value, type)}`;

/** One turn of a hand on an input: the plant follows it as it moves, or is asked "what if" when it lets go. */
export class Grip {
  private wanted?: number;
  private sent?: number;
  private pacing?: number;
  private holding?: ReturnType<NonNullable<Visit["live"]>["run"]>;
  private refused = false;

  constructor(
    private readonly visit: Visit,
    private readonly variable: Variable,
    private readonly springsBack = false,
  ) {}

  move(value: number) {
    this.wanted = value;
    if (this.pacing === undefined) this.send();
  }

  release() {
    clearTimeout(this.pacing);
    this.send();
    clearTimeout(this.pacing);
    if (this.visit.trying.peek() && this.wanted !== undefined) {
      const { path, type } = this.variable;
      const push = `race { hold ${path} = ${literal(this.wanted, type)} until false; wait 1 s }`;
      this.visit.whatIf(this.springsBack ? push : setting(this.variable, this.wanted));
    }
    // A click is too brief for a contactor to pull in.
    void this.holding?.then((hold) => hold && setTimeout(() => this.visit.live?.cancel(hold), shortestPressMs));
  }

  private send() {
    const { wanted, variable, visit } = this;
    this.pacing = undefined;
    if (wanted === undefined || wanted === this.sent || this.refused || visit.trying.peek()) return;
    this.sent = wanted;
    const hold = `hold ${variable.path} = ${literal(wanted, variable.type)} until false`;
    const sending = this.springsBack ? visit.live?.run(hold) : visit.live?.set(variable, wanted);
    void sending?.then((action) => (this.refused ||= !action));
    if (this.springsBack) this.holding = sending;
    this.pacing = setTimeout(() => this.send(), paceMs);
  }
}
