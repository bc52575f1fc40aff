import { batch, signal } from "@preact/signals";
import { call } from "../protocol/call";
import { coalesced } from "./coalesced";
import type { History } from "./history";
import { watchFor } from "./watch";
import { World } from "./world";

export const replaySpeeds = [1, 4, 20, 100, 1000];
const longestShowSeconds = 20;
const stepMs = 100;

/** The first look at a stored session, from which a replay can go on. */
export async function review(source: { sessionId: string; role: string }, time: number, wanted: string[] = []) {
  const { description, schematic, endTime } = await call("review", {
    ...source,
    time,
    inFull: true,
    brief: true,
    selection: { eventsOnly: true },
  });
  if (!description || !schematic) throw new Error("the server's review is incomplete");
  const world = new World(description, schematic);
  const { frame } = await call("review", { ...source, time, selection: watchFor(world, wanted).selection });
  if (frame) world.apply(frame);
  return { world, endTime };
}

/** Looks at a session's past, and changes nothing. */
export class Replay {
  /** The time asked for, or undefined while the present is shown. */
  readonly time = signal<number | undefined>(undefined);
  readonly world = signal<World | undefined>(undefined);
  readonly playing = signal(false);
  readonly speed = signal(1);
  /** Paths that must be in the frames of a large plant, besides those that its picture needs. */
  wanted: string[] = [];
  private editsShown = -1;
  private timer?: number;

  constructor(
    private readonly source: { sessionId: string; role: string },
    private readonly history: History,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  seek(time: number) {
    this.time.value = time;
    this.fetch();
  }

  /** At the least speed at which that does not take long. */
  playAll(end: number) {
    this.speed.value = replaySpeeds.find((speed) => end / speed <= longestShowSeconds) ?? Math.max(...replaySpeeds);
    if (end > 0) this.play(end);
  }

  play(end: number) {
    this.pause();
    this.playing.value = true;
    if ((this.time.peek() ?? end) >= end) this.seek(0);
    this.timer = setInterval(() => {
      this.seek(Math.min((this.time.peek() ?? 0) + (this.speed.peek() * stepMs) / 1000, end));
      if (this.time.peek() === end) this.pause();
    }, stepMs);
  }

  pause() {
    clearInterval(this.timer);
    this.playing.value = false;
  }

  leave() {
    this.pause();
    batch(() => (this.time.value = this.world.value = undefined));
  }

  private readonly fetch = coalesced(
    async () => {
      const [time, shown] = [this.time.peek(), this.world.peek()];
      if (time === undefined) return;
      const edits = this.history.events.peek().filter((one) => one.kind === "structure" && one.time <= time).length;
      if (shown && edits === this.editsShown) {
        const { selection } = watchFor(shown, this.wanted);
        const { frame } = await call("review", { ...this.source, time, selection });
        if (frame) shown.apply(frame);
        return;
      }
      const { world } = await review(this.source, time, this.wanted);
      if (this.time.peek() === undefined) return;
      this.world.value = world;
      this.editsShown = edits;
    },
    (error) => {
      this.pause();
      this.onFailure(error);
    },
  );
}
