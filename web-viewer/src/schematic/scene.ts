// Where things are in a schematic, in the drawing's units.

import type { Figure, Schematic, Symbol } from "#proto/schematic";
import { ownerPath } from "../plant/plant";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Placed {
  figure: Figure;
  symbol: Symbol;
  at: Point;
  /** Nothing of it is further from `at` than this. */
  radius: number;
}

export interface Pin {
  port: string;
  placed: Placed;
  /** Within the symbol. */
  at: Point;
  heading: number;
}

export const origin: Point = { x: 0, y: 0 };
export const radians = (degrees: number) => (degrees * Math.PI) / 180;
export const distance = (a: Point, b: Point) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
export const middle = (box: Box): Point => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
export const within = (part: string, path: string) => (part ? `${part}.${path}` : path);

/** The paths that a figure's bindings follow, once for each binding: a variable, or for a mode its part. */
export function followedBy({ part, symbol, flow }: Figure, { symbols }: Schematic): string[] {
  const sources = symbols[symbol]?.shapes.flatMap(({ bindings }) => bindings.map(({ source }) => source)) ?? [];
  const paths = sources.flatMap((source) =>
    source.case === "variable" ? within(part, source.value) : source.case ? part : [],
  );
  return flow?.source.value ? [flow.source.value, ...paths] : paths;
}

function distanceToBox(point: Point, box: Box): number {
  const { x, y } = middle(box);
  return Math.hypot(
    Math.max(Math.abs(point.x - x) - box.width / 2, 0),
    Math.max(Math.abs(point.y - y) - box.height / 2, 0),
  );
}

function distanceToLine(point: Point, line: Point[]): number {
  return line.reduce((least, to, index) => {
    const from = line[index - 1] ?? to;
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const along = ((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy || 1);
    const share = Math.min(Math.max(along, 0), 1);
    return Math.min(least, distance(point, { x: from.x + share * dx, y: from.y + share * dy }));
  }, Infinity);
}

export function least<T>(items: Iterable<T>, cost: (item: T) => number): T | undefined {
  let best: { item?: T; cost: number } = { cost: Infinity };
  for (const item of items) {
    const candidate = { item, cost: cost(item) };
    if (candidate.cost < best.cost) best = candidate;
  }
  return best.item;
}

/** A schematic's figures and pins by path. `size` is how much symbols are shrunk, as they are on a magnified map. */
export class Scene {
  readonly figures = new Map<string, Placed>();
  readonly pins = new Map<string, Pin>();
  readonly box: Box;

  constructor(readonly schematic: Schematic) {
    this.box = schematic.box ?? { ...origin, width: 0, height: 0 };
    for (const figure of schematic.figures) {
      const symbol = schematic.symbols[figure.symbol];
      if (!symbol) continue;
      const at = figure.at ?? origin;
      const { x = 0, y = 0, width = 0, height = 0 } = symbol.box ?? {};
      const ofSymbol = (Math.hypot(x, y) + Math.hypot(width, height)) * figure.scale;
      const placed = {
        figure,
        symbol,
        at,
        radius: figure.course.reduce((most, point) => Math.max(most, distance(at, point)), ofSymbol),
      };
      this.figures.set(figure.part, placed);
      for (const pin of symbol.pins) {
        const port = within(figure.part, pin.port);
        this.pins.set(port, { port, placed, at: pin.at ?? origin, heading: pin.heading });
      }
    }
  }

  /** The figure that stands for a path: its own, or that of the nearest part around it. */
  figureOf(path: string): Placed | undefined {
    return this.figures.get(path) ?? (path ? this.figureOf(ownerPath(path)) : undefined);
  }

  place({ figure, at }: Placed, point: Point, size: number): Point {
    const [x, turn, scale] = [figure.mirrored ? -point.x : point.x, radians(figure.turn), figure.scale * size];
    const [cos, sin] = [Math.cos(turn) * scale, Math.sin(turn) * scale];
    return { x: at.x + x * cos - point.y * sin, y: at.y + x * sin + point.y * cos };
  }

  pinAt(pin: Pin, size: number): Point {
    const { course } = pin.placed.figure;
    const end = pin.placed.symbol.pins[0]?.at === pin.at ? course[0] : course.at(-1);
    return end ?? this.place(pin.placed, pin.at, size);
  }

  pinHeading({ placed: { figure }, heading }: Pin): number {
    return (figure.mirrored ? 180 - heading : heading) + figure.turn;
  }

  boxOf(placed: Placed, size: number): Box {
    const { x = 0, y = 0, width = 0, height = 0 } = placed.symbol.box ?? {};
    const corners = [x, x + width].flatMap((x) => [y, y + height].map((y) => this.place(placed, { x, y }, size)));
    const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
    const [left, top] = [Math.min(...xs), Math.min(...ys)];
    return { x: left, y: top, width: Math.max(...xs) - left, height: Math.max(...ys) - top };
  }

  figureNear(point: Point, reach: number, size: number): Placed | undefined {
    return least(this.figures.values(), (placed) => {
      if (distance(point, placed.at) > placed.radius + reach) return Infinity;
      const box = this.boxOf(placed, size);
      const toCourse = distanceToLine(point, placed.figure.course) + reach / 2;
      const gap = Math.min(distanceToBox(point, box), toCourse);
      // Of figures that overlap, the one with the nearest middle wins.
      return gap > reach ? Infinity : gap + distance(point, middle(box)) * 1e-3;
    });
  }

  /** The next figure from this one in a direction, for the arrow keys. */
  figureBeyond(from: Placed, direction: Point): Placed | undefined {
    return least(this.figures.values(), ({ at }) => {
      const [dx, dy] = [at.x - from.at.x, at.y - from.at.y];
      const ahead = dx * direction.x + dy * direction.y;
      return ahead > 0 ? ahead + 2 * Math.abs(dx * direction.y - dy * direction.x) : Infinity;
    });
  }
}
