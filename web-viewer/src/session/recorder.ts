import { signal } from "@preact/signals";
import { Type_Kind, Variable_Kind, type Part, type Variable } from "#proto/world";
import { allPages, call } from "../protocol/call";
import { followedBy } from "../schematic/scene";
import { coalesced } from "./coalesced";
import type { World } from "./world";

/** The course of one variable, in SI. */
export interface Pen {
  path: string;
  times: number[];
  values: number[];
}

export const mostPens = 6;
const refillMs = 1500;
const mostPoints = 12_000;

/** The paths of a part's sensors that give a number. */
export function gaugesOf(part: Part | undefined): string[] {
  const isGauge = ({ kind, type }: Variable) =>
    kind === Variable_Kind.SENSOR && type?.kind === Type_Kind.NUMBER && !type.size;
  return part?.variables.filter(isGauge).map(({ path }) => path) ?? [];
}

/** The sensors to show at first: the scenario's own, and then one each of the parts whose picture shows most. */
function firstPens({ plant, schematic }: World): string[] {
  const shown = schematic.figures.flatMap((figure) => {
    const followed = followedBy(figure, schematic);
    const uses = (path: string) => followed.filter((other) => other === path).length;
    return gaugesOf(plant.parts.get(figure.part))
      .map((path) => ({ path, uses: uses(path) }))
      .sort((a, b) => b.uses - a.uses)
      .slice(0, 1);
  });
  const ranked = shown.sort((a, b) => b.uses - a.uses).map(({ path }) => path);
  return [...new Set([...gaugesOf(plant.scenario), ...ranked])].slice(0, 3);
}

/** Thins the older half of a pen that has grown too long. */
function thin(pen: Pen) {
  while (pen.times.length > mostPoints) {
    const older = pen.times.length / 2;
    const kept = (_: number, index: number) => index > older || index % 2 === 0;
    [pen.times, pen.values] = [pen.times.filter(kept), pen.values.filter(kept)];
  }
}

/** Keeps the courses of the variables whose trends are shown. */
export class Recorder {
  readonly pens = signal<readonly Pen[]>([]);

  constructor(
    private readonly world: World,
    private readonly store: { sessionId: string; role: string } | undefined,
  ) {
    this.choose(firstPens(world));
  }

  choose(paths: string[]) {
    this.pens.value = paths.map((path) => this.newPen(path));
  }

  has(path: string): boolean {
    return this.pens.value.some((pen) => pen.path === path);
  }

  /** Starts or stops a pen. If there are too many, the oldest gives way. */
  toggle(path: string) {
    const others = this.pens.peek().filter((pen) => pen.path !== path);
    this.pens.value = this.has(path) ? others : [...others, this.newPen(path)].slice(-mostPens);
    this.record();
  }

  record() {
    const { time } = this.world;
    for (const pen of this.pens.peek()) {
      const value = this.world.number(pen.path);
      if (pen.times.at(-1) === time && Object.is(pen.values.at(-1), value)) continue;
      pen.times.push(time);
      pen.values.push(value);
      thin(pen);
    }
  }

  startOver() {
    this.choose(this.pens.peek().map(({ path }) => path));
  }

  /** Fills a gap in the frames from the store. */
  readonly fillGap = coalesced(
    async () => {
      await Promise.all(this.pens.peek().map((pen) => this.backfill(pen)));
      await new Promise((later) => setTimeout(later, refillMs));
    },
    () => undefined,
  );

  private newPen(path: string): Pen {
    const pen = { path, times: [], values: [] };
    void this.backfill(pen);
    return pen;
  }

  private async backfill(pen: Pen) {
    if (!this.store) return;
    const request = { ...this.store, variables: [pen.path], pageSize: 10_000 };
    // A variable that the session does not sample has no past, and is drawn from now on.
    const pages = await allPages((pageToken) => call("listSamples", { ...request, pageToken })).catch(() => []);
    const samples = pages.flatMap((page) => page.samples);
    const last = samples.at(-1)?.time ?? -1;
    const later = (_: number, index: number) => (pen.times[index] ?? 0) >= last;
    pen.values = [...samples.map(({ values }) => values[0] ?? NaN), ...pen.values.filter(later)];
    pen.times = [...samples.map(({ time }) => time), ...pen.times.filter(later)];
    thin(pen);
    this.pens.value = [...this.pens.peek()];
  }
}
