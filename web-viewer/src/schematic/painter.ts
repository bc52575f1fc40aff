import { Binding_Effect, type Binding } from "#proto/schematic";
import type { World } from "../session/world";
import { amountOf, drawSymbol, font, isMoving, prepare, turn, type Paints, type Subject } from "./brush";
import { distance, origin, within, type Placed, type Point, type Scene } from "./scene";
import type { View } from "./viewport";

const captionSize = 11;
/** In pixels of the screen. */
const largestCaption = 14;
const crossingGap = 7;
const shareSteps = 1000;
const arrowSpacing = 26;
const courseWidth = 2;

interface Current {
  points: Point[];
  flow: Binding;
  paint: string;
  width: number;
  /** As of the last frame that was drawn. */
  rate: number;
  travel: number;
}

function trace(context: CanvasRenderingContext2D, points: Point[]) {
  points.forEach(({ x, y }, index) => (index ? context.lineTo(x, y) : context.moveTo(x, y)));
}

/**
 * Draws a scene on two canvases. The lower changes only with the plant or the view; the upper has what keeps moving,
 * and is cheap enough to be drawn at every refresh of the screen.
 */
export class Painter {
  private readonly still: Placed[] = [];
  private readonly moving: Placed[] = [];
  private readonly currents: Current[] = [];
  private readonly subjects = new Map<string, Subject>();
  private stillLooks: (boolean | number | string)[] = [];
  private ratedAt = -1;
  private elapsed = 0;
  /** Whether anything was in motion when the upper canvas was last drawn. */
  inMotion = false;

  constructor(
    private readonly scene: Scene,
    private readonly world: World,
    private readonly paints: Paints,
  ) {
    for (const placed of scene.figures.values()) {
      (isMoving(placed.symbol) ? this.moving : this.still).push(placed);
      const { course: points, flow } = placed.figure;
      if (flow) this.currents.push({ points, flow, paint: "water", width: courseWidth, rate: 0, travel: 0 });
    }
    for (const { runs, stroke: paint, width } of scene.schematic.wires) {
      for (const { points, flow } of runs)
        if (flow) this.currents.push({ points, flow, paint, width, rate: 0, travel: 0 });
    }
    this.currents.sort((a, b) => a.paint.localeCompare(b.paint));
  }

  drawStill(context: CanvasRenderingContext2D, view: View) {
    this.begin(context, view);
    this.drawCourses(context, view);
    this.drawWires(context, view);
    this.drawFigures(context, view, this.still);
    this.drawCaptions(context, view);
  }

  /** Whether the lower canvas would look any different than when this was last asked, in the same view. */
  stillHasChanged(): boolean {
    const before = this.stillLooks;
    const looks: typeof before = (this.stillLooks = []);
    for (const { figure } of this.scene.figures.values()) looks.push(this.world.isPresent(figure.part));
    for (const { figure, symbol } of this.still) {
      const subject = this.subject(figure.part);
      for (const { bindings } of symbol.shapes) {
        for (const binding of bindings) {
          looks.push(
            binding.effect === Binding_Effect.TEXT
              ? subject.text(binding)
              : Math.round(subject.share(binding) * shareSteps),
          );
        }
      }
    }
    return looks.some((look, index) => look !== before[index]);
  }

  /** `elapsed` is the seconds by which spins and flows go on. */
  drawMoving(context: CanvasRenderingContext2D, view: View, elapsed: number) {
    [this.elapsed, this.inMotion] = [elapsed, false];
    this.begin(context, view);
    this.drawCurrents(context, view);
    this.drawFigures(context, view, this.moving);
    this.drawProcesses(context, view);
  }

  private begin(context: CanvasRenderingContext2D, view: View) {
    const { canvas } = context;
    const density = canvas.width / view.width;
    context.resetTransform();
    context.clearRect(0, 0, canvas.width, canvas.height);
    context.setTransform(view.scale * density, 0, 0, view.scale * density, view.x * density, view.y * density);
    prepare(context);
  }

  private isInSight({ x, y }: Point, view: View): boolean {
    const [left, top, reach] = [x * view.scale + view.x, y * view.scale + view.y, 300 * view.scale * view.size];
    return left > -reach && top > -reach && left < view.width + reach && top < view.height + reach;
  }

  private drawCourses(context: CanvasRenderingContext2D, view: View) {
    context.lineWidth = Math.max(courseWidth * view.size, 1 / view.scale);
    for (const present of [true, false]) {
      context.strokeStyle = this.paints(present ? "course" : "muted");
      context.setLineDash(present ? [] : [2 * context.lineWidth, 3 * context.lineWidth]);
      for (const { figure } of this.scene.figures.values()) {
        if (figure.course.length === 0 || this.world.isPresent(figure.part) !== present) continue;
        context.beginPath();
        trace(context, figure.course);
        context.stroke();
      }
    }
    context.setLineDash([]);
  }

  private drawWires(context: CanvasRenderingContext2D, { size }: View) {
    for (const { runs, dots, stroke, width } of this.scene.schematic.wires) {
      context.beginPath();
      for (const { points } of runs) trace(context, points);
      if (!this.scene.schematic.map) {
        // A gap in the lower of two lines that cross shows that they are not joined.
        context.save();
        [context.globalCompositeOperation, context.lineCap, context.lineWidth] = [
          "destination-out",
          "butt",
          width + crossingGap,
        ];
        context.stroke();
        context.restore();
      }
      context.strokeStyle = context.fillStyle = this.paints(stroke);
      context.lineWidth = width * size;
      context.stroke();
      for (const { x, y } of dots) {
        context.beginPath();
        context.arc(x, y, (width / 2 + 2) * size, 0, 2 * Math.PI);
        context.fill();
      }
    }
  }

  /** Flows are drawn as arrowheads, which show their direction also when nothing moves. */
  private drawCurrents(context: CanvasRenderingContext2D, view: View) {
    const size = Math.max(view.size, this.scene.schematic.map ? 0.6 / view.scale : 0);
    const subject = this.subject("");
    const frame = this.world.frames.peek();
    if (frame !== this.ratedAt) for (const one of this.currents) one.rate = amountOf(one.flow, subject.share(one.flow));
    this.ratedAt = frame;
    let inUse = "";
    for (const current of this.currents) {
      const { points, paint, width, rate } = current;
      if (Math.abs(rate) < 1) continue;
      this.inMotion = true;
      current.travel += rate * this.elapsed;
      const [spacing, half] = [arrowSpacing * size, (width / 2 + 2.2) * size];
      const length = Math.sign(rate) * half;
      let next = (((current.travel % arrowSpacing) + arrowSpacing) % arrowSpacing) * size;
      if (paint !== inUse) context.fillStyle = this.paints((inUse = paint));
      points.forEach((to, index) => {
        const from = points[index - 1] ?? to;
        const reach = distance(from, to);
        const [dx, dy] = [(to.x - from.x) / reach, (to.y - from.y) / reach];
        for (; next < reach; next += spacing) {
          const [x, y] = [from.x + dx * next, from.y + dy * next];
          if (!this.isInSight({ x, y }, view)) continue;
          context.beginPath();
          context.moveTo(x + dx * length * 1.3, y + dy * length * 1.3);
          context.lineTo(x - dx * length * 0.7 - dy * half, y - dy * length * 0.7 + dx * half);
          context.lineTo(x - dx * length * 0.7 + dy * half, y - dy * length * 0.7 - dx * half);
          context.fill();
        }
        next -= reach;
      });
    }
  }

  private drawFigures(context: CanvasRenderingContext2D, view: View, figures: Placed[]) {
    const { a: scale, e: left, f: top } = context.getTransform();
    for (const { figure, symbol, at } of figures) {
      if (symbol.shapes.length === 0 || !this.isInSight(at, view)) continue;
      const magnified = scale * figure.scale * view.size;
      context.setTransform(magnified, 0, 0, magnified, left + at.x * scale, top + at.y * scale);
      turn(context, figure.turn);
      if (figure.mirrored) context.scale(-1, 1);
      context.globalAlpha = this.world.isPresent(figure.part) ? 1 : 0.18;
      drawSymbol(context, symbol, this.subject(figure.part), this.paints);
    }
    context.globalAlpha = 1;
    context.setTransform(scale, 0, 0, scale, left, top);
  }

  private drawCaptions(context: CanvasRenderingContext2D, view: View) {
    const { scale, size } = view;
    if (captionSize * scale * size < (this.scene.schematic.map ? 8 : 4)) return;
    context.font = font(Math.min(captionSize, largestCaption / (scale * size)));
    context.fillStyle = this.paints("caption");
    for (const { figure, at } of this.scene.figures.values()) {
      if (!figure.caption || !this.isInSight(at, view)) continue;
      const { x, y } = figure.captionAt ?? origin;
      context.save();
      context.translate(at.x, at.y);
      context.scale(size, size);
      context.fillText(figure.caption, x - at.x, y - at.y);
      context.restore();
    }
  }

  private drawProcesses(context: CanvasRenderingContext2D, { size }: View) {
    const { scene } = this;
    for (const { name, participants } of this.world.situation.peek().processes) {
      const [symbol, path = ""] = [scene.schematic.symbols[scene.schematic.processes[name] ?? -1], participants[0]];
      const pin = scene.pins.get(path);
      const at = pin ? scene.pinAt(pin, size) : scene.figureOf(path)?.at;
      if (!symbol || !at) continue;
      context.save();
      context.translate(at.x, at.y);
      context.scale(size, size);
      turn(context, pin ? scene.pinHeading(pin) : 0);
      drawSymbol(context, symbol, { ...this.subject(`${name}(${path})`), share: () => 1 }, this.paints);
      context.restore();
    }
  }

  private subject(part: string): Subject {
    const known = this.subjects.get(part);
    if (known) return known;
    const { world } = this;
    const travelled = new Map<Binding, number>();
    const paths = new Map<Binding, string>();
    const pathOf = (binding: Binding) => {
      if (!paths.has(binding)) paths.set(binding, within(part, binding.source.value ?? ""));
      return paths.get(binding) ?? "";
    };
    const subject: Subject = {
      share(binding) {
        const { source, low, high } = binding;
        const value =
          source.case === "mode" ? Number(world.modes(part).includes(source.value)) : world.number(pathOf(binding));
        return Math.min(Math.max((value - low) / (high - low), 0), 1) || 0;
      },
      text: (binding) => world.shown(pathOf(binding)),
      travel: (binding, rate) => {
        const sum = (travelled.get(binding) ?? 0) + rate * this.elapsed;
        travelled.set(binding, sum);
        this.inMotion ||= Math.abs(rate) >= 1;
        return sum;
      },
    };
    this.subjects.set(part, subject);
    return subject;
  }
}
