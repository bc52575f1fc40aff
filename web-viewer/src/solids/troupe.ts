import { Solid_Kind, type Measure_Term, type Scene_Form, type Solid } from "#proto/scene";
import { Type_Kind } from "#proto/world";
import { arrayFor, type Packed } from "../session/arrays";
import type { World } from "../session/world";
import { ownTerms, pathOf, termsOf, termsOfPoints, withInner } from "./measures";

/** A value that has stood for longer than this was at rest, and not just between two ticks. */
const longestTickMs = 600;
const firstGlideMs = 100;
/** A glide outlasts the last tick by a little, so that a frame which comes late does not halt it. */
const overlap = 1.2;

/** One number that every figure of a form follows. */
interface Channel {
  term: Measure_Term;
  /** Whether it is a real number, and so has values in between. */
  glides: boolean;
  /** The most that one unit of it moves a point, in metres, and turns a solid, in radians. */
  reach: number;
  turn: number;
}

const keyOf = ({ source, element }: Measure_Term) => `${source.case} ${source.value} ${element}`;

/**
 * The numbers that the figures of one form follow, as they are shown. While time passes, each glides to its newest value
 * in about the time that it took to change, so what moves ten times a second is seen to move all the time.
 */
export class Troupe {
  /** Figure after figure, with `width` numbers each. */
  readonly shown: Float64Array;
  readonly width: number;
  /** Those whose parts are present. */
  figures: number[] = [];
  private readonly channels: Channel[] = [];
  private readonly places = new Map<string, number>();
  private readonly from: Float64Array;
  private readonly to: Float64Array;
  private readonly since: Float64Array;
  private readonly lasts: Float64Array;
  private readonly offsets: Int32Array;
  private readonly arrays: (Packed | undefined)[] = [];
  private arrangement = -1;

  constructor(
    readonly form: Scene_Form,
    private readonly world: World,
  ) {
    for (const solid of withInner(form.solids)) this.addChannels(solid);
    this.width = this.channels.length;
    const numbers = () => new Float64Array(this.width * form.parts.length);
    [this.shown, this.to] = [numbers().fill(NaN), numbers().fill(NaN)];
    [this.from, this.since, this.lasts] = [numbers(), numbers(), numbers()];
    this.offsets = new Int32Array(this.shown.length);
  }

  /** Among a figure's numbers. */
  placeOf(term: Measure_Term): number {
    return this.places.get(keyOf(term)) ?? 0;
  }

  /** Takes the world's newest values. One that moves a point further than `leap` is no motion, and is shown at once. */
  gather(nowMs: number, glide: boolean, leap: number) {
    const { shown, from, to, since, lasts, width } = this;
    if (this.arrangement !== this.world.arrays.arrangement) this.findRows();
    this.figures = [];
    this.form.parts.forEach((part, figure) => (!part || this.world.isPresent(part)) && this.figures.push(figure));
    this.glide(nowMs);
    for (const [place, { term, glides, reach, turn }] of this.channels.entries()) {
      const longestStep = glide && glides ? Math.min(leap / reach, Math.PI / turn) : 0;
      for (let at = place, figure = 0; at < shown.length; at += width, figure++) {
        const array = this.arrays[at];
        const value = array ? (array.numbers[this.offsets[at] ?? 0] ?? NaN) : this.valueOf(term, figure);
        const last = to[at] ?? NaN;
        if (value === last && glide) continue;
        const tick = nowMs - (since[at] ?? 0);
        const smooth = Math.abs(value - last) < longestStep;
        lasts[at] = !smooth ? 0 : tick > longestTickMs ? firstGlideMs : overlap * tick;
        from[at] = shown[at] = smooth ? (shown[at] ?? value) : value;
        to[at] = value;
        since[at] = nowMs;
      }
    }
  }

  /** Brings what is shown up to a moment. Tells whether any number has further to go. */
  glide(nowMs: number): boolean {
    const { shown, from, to, since, lasts } = this;
    let further = false;
    for (let at = 0; at < shown.length; at++) {
      const [start, end, share] = [from[at] ?? 0, to[at] ?? NaN, (nowMs - (since[at] ?? 0)) / (lasts[at] ?? 0)];
      further ||= share < 1;
      shown[at] = share < 1 ? start + share * (end - start) : end;
    }
    return further;
  }

  private addChannels(solid: Solid) {
    const moves = solid.kind === Solid_Kind.AIM ? [] : termsOfPoints(solid);
    const turns = solid.kind === Solid_Kind.TURN ? termsOf([solid.amount]) : [];
    for (const term of ownTerms(solid)) {
      const place = this.places.get(keyOf(term)) ?? this.channels.length;
      const type = this.world.plant.variables.locate(pathOf(term, this.form.parts[0] ?? ""))?.model.type;
      const channel = (this.channels[place] ??= { term, glides: type?.kind === Type_Kind.NUMBER, reach: 0, turn: 0 });
      this.places.set(keyOf(term), place);
      if (moves.includes(term)) channel.reach = Math.max(channel.reach, Math.abs(term.factor));
      if (turns.includes(term)) channel.turn = Math.max(channel.turn, Math.abs(term.factor));
    }
  }

  private findRows() {
    const { arrays, plant } = this.world;
    this.arrangement = arrays.arrangement;
    let at = 0;
    for (const part of this.form.parts) {
      for (const { term } of this.channels) {
        const wanted = arrayFor(pathOf(term, part), plant);
        const array = wanted && arrays.get(wanted.name);
        const row = wanted && array?.rows.get(wanted.part);
        this.offsets[at] = (row ?? 0) * (array?.width ?? 0) + term.element;
        this.arrays[at++] = row === undefined ? undefined : array;
      }
    }
  }

  /** NaN if it has none. */
  private valueOf(term: Measure_Term, figure: number): number {
    const part = this.form.parts[figure] ?? "";
    if (term.source.case === "mode") return Number(this.world.modes(part).includes(term.source.value));
    const path = pathOf(term, part);
    const kind = this.world.value(path)?.kind;
    if (!kind) return NaN;
    return kind.case === "vector" ? (kind.value.elements[term.element] ?? NaN) : this.world.number(path);
  }
}
