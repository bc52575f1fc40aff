import { create } from "@bufbuild/protobuf";
import { batch, signal, type Signal } from "@preact/signals";
import type { Schematic } from "#proto/schematic";
import {
  Action_State,
  SituationSchema,
  Variable_Kind,
  type Action,
  type Description,
  type Frame,
  type PartState,
  type PartState_Port,
  type Value,
} from "#proto/world";
import { Plant } from "../plant/plant";
import { figures, isShare, numberOf, showSetting, showValue } from "../plant/quantities";
import { Arrays } from "./arrays";

// Numbers that change more often than this cannot be read.
const readingMs = 150;
const exactKinds = [Variable_Kind.PARAMETER, Variable_Kind.FAULT];

/**
 * The plant at one time, kept up by frames. A component that calls `value`, `modes` or the like is drawn again at a
 * pace that people can read; the schematic follows `frames`, and so every one of them.
 */
export class World {
  readonly frames = signal(0);
  readonly situation = signal(create(SituationSchema));
  readonly running = signal<readonly Action[]>([]);
  readonly arrays = new Arrays();
  private readonly described: Signal<{ plant: Plant; schematic: Schematic }>;
  private readonly readings = signal(0);
  private readonly values = new Map<string, Value>();
  private readonly parts = new Map<string, PartState>();
  private readonly portStates = new Map<string, PartState_Port>();
  private now = 0;
  private pause?: number;

  constructor(description: Description, schematic: Schematic) {
    this.described = signal({ plant: new Plant(description), schematic });
  }

  get plant() {
    return this.described.value.plant;
  }

  get schematic() {
    return this.described.value.schematic;
  }

  get time() {
    return this.read(this.now);
  }

  get ports(): ReadonlyMap<string, PartState_Port> {
    return this.read(this.portStates);
  }

  value(path: string): Value | undefined {
    return this.read(this.values.get(path));
  }

  number(path: string): number {
    return numberOf(this.value(path), this.plant.variables.get(path)?.type);
  }

  shown(path: string): string {
    const value = this.value(path);
    if (value?.kind.case === "name" && this.plant.partOf(value.kind.value)) return this.plant.name(value.kind.value);
    const variable = this.plant.variables.get(path);
    if (value?.kind.case === "number" && variable && isShare(variable)) return `${figures(value.kind.value * 100)} %`;
    // What somebody has set has no rounding of the solver's to hide, however small it is.
    if (value?.kind.case === "number" && variable && exactKinds.includes(variable.kind))
      return showSetting(value.kind.value, variable.type);
    return showValue(value, variable?.type);
  }

  modes(part: string): readonly string[] {
    return this.read(this.parts.get(part)?.modes ?? []);
  }

  isPresent(part: string): boolean {
    return this.read(this.parts.get(part)?.present ?? this.plant.parts.get(part)?.present ?? false);
  }

  describe(description: Description, schematic: Schematic) {
    this.described.value = { plant: new Plant(description), schematic };
  }

  apply(frame: Frame) {
    if (frame.full) for (const known of [this.values, this.parts, this.portStates]) known.clear();
    this.now = frame.time;
    for (const [path, value] of Object.entries(frame.values)) this.values.set(path, value);
    this.arrays.apply(frame);
    for (const part of frame.parts) {
      this.parts.set(part.path, part);
      for (const port of part.ports) this.portStates.set(port.path, port);
    }
    batch(() => {
      if (frame.situation) this.situation.value = frame.situation;
      if (frame.full || frame.actions.length > 0) this.noteActions(frame);
      this.frames.value++;
      if (frame.full || frame.actions.length > 0) this.readings.value++;
    });
    this.pause ??= setTimeout(() => {
      this.pause = undefined;
      this.readings.value++;
    }, readingMs);
  }

  private noteActions(frame: Frame) {
    const all = new Map([...(frame.full ? [] : this.running.peek()), ...frame.actions].map((one) => [one.id, one]));
    this.running.value = [...all.values()].filter((action) => action.state === Action_State.RUNNING);
  }

  private read<T>(known: T): T {
    void this.readings.value;
    return known;
  }
}
