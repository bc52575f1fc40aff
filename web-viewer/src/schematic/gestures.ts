// What pressing, dragging and letting go on the schematic do.

import { signal } from "@preact/signals";
import {
  canJoin,
  joinedTo,
  partingStatement,
  refittingStatement,
  rejoiningStatement,
  removalStatement,
} from "../plant/joints";
import { paraphrase } from "../plant/paraphrase";
import { Grip, setting } from "../session/control";
import type { Visit } from "../session/visit";
import { handleOf, type Handle } from "./handle";
import { distance, least, middle, type Pin, type Placed, type Point, type Scene } from "./scene";
import type { Viewport } from "./viewport";

/** What a drag shows while it lasts. Points are on the screen. */
export interface Feedback {
  at: Point;
  words: string;
  /** Whether letting go now does what the words say. */
  ready: boolean;
  from?: Point;
  /** How far along its travel a control is, from 0 to 1. */
  share?: number;
  /** The port that is being carried. */
  port?: string;
}

interface Gesture {
  drag?(at: Point): void;
  release(dragged: boolean): void;
  /** The pointer was lost, or a second finger has come. */
  abandon?(): void;
}

// In pixels of the screen.
const slack = 5;
const fullTravel = 120;
const flick = 24;
const pull = 36;
const carry = 70;

export class Gestures {
  readonly feedback = signal<Feedback | undefined>(undefined);
  readonly hovered = signal<string | undefined>(undefined);
  private readonly pointers = new Map<number, Point>();
  private current?: { gesture: Gesture; start: Point; dragged: boolean };

  constructor(
    private readonly visit: Visit,
    private readonly viewport: Viewport,
    public scene: Scene,
  ) {}

  press(pointer: number, at: Point, byTouch: boolean) {
    this.pointers.set(pointer, at);
    if (this.pointers.size > 1) return this.abandon();
    this.current = { gesture: this.gestureAt(at, byTouch), start: at, dragged: false };
  }

  move(pointer: number, at: Point) {
    const before = this.pointers.get(pointer);
    if (!before) return void (this.hovered.value = this.figureAt(at, false)?.figure.part);
    this.pointers.set(pointer, at);
    const other = [...this.pointers].find(([id]) => id !== pointer)?.[1];
    if (other) {
      this.viewport.zoom(distance(at, other) / (distance(before, other) || 1), {
        x: (before.x + other.x) / 2,
        y: (before.y + other.y) / 2,
      });
      this.viewport.pan((at.x - before.x) / 2, (at.y - before.y) / 2);
    } else if (this.current) {
      this.current.dragged ||= distance(at, this.current.start) > slack;
      if (this.current.dragged) this.current.gesture.drag?.(at);
    }
  }

  release(pointer: number) {
    this.pointers.delete(pointer);
    this.current?.gesture.release(this.current.dragged);
    this.current = this.feedback.value = undefined;
  }

  abandon(pointer?: number) {
    if (pointer !== undefined) this.pointers.delete(pointer);
    this.current?.gesture.abandon?.();
    this.current = this.feedback.value = undefined;
  }

  /** Whether a port can be pulled from its joint or carried to another. */
  canGrip({ port, placed }: Pin): boolean {
    const { world, isNow } = this.visit;
    if (!isNow || this.scene.schematic.map || !world.isPresent(placed.figure.part)) return false;
    return Boolean(joinedTo(port, world).length > 0 ? partingStatement(port, world) : rejoiningStatement(port, world));
  }

  private get size() {
    return this.viewport.view.peek().size;
  }

  private figureAt(at: Point, byTouch: boolean): Placed | undefined {
    const reach = (byTouch ? 14 : 6) / this.viewport.view.peek().scale;
    return this.scene.figureNear(this.viewport.toDrawing(at), reach, this.size);
  }

  private pinNear(at: Point, reach: number, accepts: (pin: Pin) => boolean): Pin | undefined {
    const selected = this.visit.selected.peek();
    return least(this.scene.pins.values(), (pin) => {
      const gap = distance(at, this.viewport.toScreen(this.scene.pinAt(pin, this.size)));
      return gap > reach || !accepts(pin) ? Infinity : gap - (pin.placed.figure.part === selected ? 2 : 0);
    });
  }

  private gestureAt(at: Point, byTouch: boolean): Gesture {
    const { visit } = this;
    const placed = this.figureAt(at, byTouch);
    const selected = visit.selected.peek();
    const pin = this.pinNear(at, byTouch ? 22 : 11, (pin) => {
      // A finger that pans must not pull joints apart, so it takes only the ports that are marked.
      const marked = pin.placed.figure.part === selected || joinedTo(pin.port, visit.world).length === 0;
      const centre = this.viewport.toScreen(middle(this.scene.boxOf(pin.placed, this.size)));
      const own = this.viewport.toScreen(this.scene.pinAt(pin, this.size));
      return (marked || !byTouch) && distance(at, own) < distance(at, centre) && this.canGrip(pin);
    });
    if (pin) return this.carryPort(pin);
    const handle = placed && handleOf(placed, visit);
    if (placed && handle?.direct && !handle.isSwitch) return this.turn(placed, handle, handle.direct, at);
    if (placed && handle?.direct && handle.springsBack) return this.push(placed, handle.direct);
    if (placed && handle) return this.throwOver(placed, handle, at);
    if (placed && placed.figure.part === selected && visit.isNow)
      return this.carryPart(selected, at) ?? this.pan(at, placed);
    return this.pan(at, placed);
  }

  private pan(start: Point, placed: Placed | undefined): Gesture {
    let last = start;
    return {
      drag: (at) => {
        this.viewport.pan(at.x - last.x, at.y - last.y);
        last = at;
      },
      release: (dragged) => dragged || this.visit.select(placed?.figure.part),
    };
  }

  /** A gesture that does nothing until it is let go, and says meanwhile what that would do. */
  private deferred(
    part: string,
    propose: (at: Point) => Partial<Feedback> & { statement?: string },
    click?: () => void,
  ): Gesture {
    let proposed: string | undefined;
    return {
      drag: (at) => {
        const { statement, words = "", ...rest } = propose(at);
        proposed = statement;
        const said = statement ? paraphrase(statement, this.visit.world.plant) : words;
        this.feedback.value = { at, words: said, ready: statement !== undefined, ...rest };
      },
      release: (dragged) => {
        if (!dragged && this.visit.selected.peek() === part) click?.();
        else this.visit.select(part);
        if (proposed) this.visit.perform(proposed);
      },
    };
  }

  private turn(placed: Placed, handle: Handle, direct: NonNullable<Handle["direct"]>, start: Point): Gesture {
    const { variable, low, high, step } = direct;
    const grip = new Grip(this.visit, variable, handle.springsBack);
    return {
      drag: (at) => {
        const moved = ((at.x - start.x + start.y - at.y) / fullTravel) * (high - low);
        const value = Math.min(
          Math.max(low + Math.round(((handle.value || 0) + moved - low) / step) * step, low),
          high,
        );
        grip.move(value);
        const words = paraphrase(setting(variable, value), this.visit.world.plant);
        this.feedback.value = { at, words, ready: true, share: (value - low) / (high - low) };
      },
      release: () => {
        this.visit.select(placed.figure.part);
        grip.release();
      },
      abandon: () => grip.release(),
    };
  }

  private push(placed: Placed, { variable }: NonNullable<Handle["direct"]>): Gesture {
    const grip = new Grip(this.visit, variable, true);
    this.visit.select(placed.figure.part);
    grip.move(1);
    return { release: () => grip.release(), abandon: () => grip.release() };
  }

  private throwOver({ figure }: Placed, handle: Handle, start: Point): Gesture {
    // A switch has only its other position to go to, whichever way it is thrown.
    const twoWay = handle.isSwitch && !Number.isNaN(handle.value);
    const other = handle.springsBack ? handle.nudge(true) : twoWay ? handle.nudge(!handle.value) : undefined;
    const propose = (at: Point) => {
      const moved = at.x - start.x + start.y - at.y;
      const statement = twoWay ? other : handle.nudge(moved > 0);
      return distance(at, start) < flick
        ? { words: "Drag further to work it" }
        : { statement, words: "It does not go that way" };
    };
    return this.deferred(figure.part, propose, () => other && this.visit.perform(other));
  }

  private carryPart(part: string, start: Point): Gesture | undefined {
    const { world } = this.visit;
    const removal = removalStatement(part, world);
    if (this.scene.schematic.map) return undefined;
    if (!world.isPresent(part)) {
      const refitting = refittingStatement(part, world);
      return this.deferred(
        part,
        () => ({ words: "Click it to put it back" }),
        () => refitting && this.visit.perform(refitting),
      );
    }
    if (!removal) return undefined;
    return this.deferred(part, (at) => ({
      from: start,
      statement: distance(at, start) > carry ? removal : undefined,
      words: "Drag further to take it out",
    }));
  }

  private carryPort(pin: Pin): Gesture {
    const [{ world }, { port }] = [this.visit, pin];
    const place = (pin: Pin) => this.viewport.toScreen(this.scene.pinAt(pin, this.size));
    const from = place(pin);
    const isJoined = joinedTo(port, world).length > 0;
    return this.deferred(pin.placed.figure.part, (at) => {
      if (isJoined) {
        const statement = distance(at, from) > pull ? partingStatement(port, world) : undefined;
        return { from, statement, words: "Pull further to part the joint" };
      }
      if (!world.plant.does("connect")) {
        return {
          from,
          statement: distance(at, from) > flick ? rejoiningStatement(port, world) : undefined,
          words: "Drag further to join it again",
        };
      }
      const target = this.pinNear(at, 24, (other) => canJoin(port, other.port, world));
      if (!target) return { from, port, words: "Drop it on a marked port" };
      return { from, port, at: place(target), statement: `connect ${port}, ${target.port}` };
    });
  }
}
