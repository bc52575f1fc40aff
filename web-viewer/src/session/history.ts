import { signal } from "@preact/signals";
import type { Event, Frame } from "#proto/world";
import { allPages, call, reasonOf } from "../protocol/call";
import { coalesced } from "./coalesced";

/** Statements that somebody sent. */
export interface Deed {
  time: number;
  runner: string;
  statements: string;
}

const mostEvents = 20_000;
/** How long events may take to reach the store. */
const storingMs = 1500;

/** What has happened in a session, from its store and from frames. */
export class History {
  readonly events = signal<readonly Event[]>([]);
  readonly deeds = signal<readonly Deed[]>([]);
  /** The events up to this one are all known. */
  private unbrokenTo = 0n;
  private latest = 0n;
  private lastDeed = 0n;
  private rewinds = 0;
  /** Whether the store has had its time since a read that brought nothing. */
  private waited = false;
  /** Whether the role may read the journal, which has the deeds that frames did not bring. */
  private journalled: boolean;

  constructor(
    private readonly source: { sessionId: string; role: string },
    private readonly stored: boolean,
  ) {
    this.journalled = stored;
  }

  load() {
    this.readEvents();
    this.readJournal();
  }

  rewoundTo(time: number) {
    this.rewinds++;
    this.events.value = [];
    this.deeds.value = this.deeds.peek().filter((deed) => deed.time < time);
    this.unbrokenTo = this.latest = this.lastDeed = 0n;
  }

  note(frame: Frame) {
    this.latest = frame.lastEventSequence;
    this.merge(frame.events);
    if (this.stored && this.unbrokenTo < this.latest) this.readEvents();

    if (this.journalled && (frame.full || frame.actions.some((action) => !action.name))) this.readJournal();
    for (const { id, statements, runner, started } of frame.actions) {
      if (!statements || id <= this.lastDeed) continue;
      this.lastDeed = id;
      const last = this.deeds.peek().at(-1);
      if (last?.time === started && last.runner === runner && last.statements === statements) continue;
      this.deeds.value = [...this.deeds.peek(), { time: started, runner, statements }];
    }
  }

  private merge(events: Event[]) {
    const fresh = events.filter(({ sequence }) => sequence > this.unbrokenTo);
    if (fresh.length === 0) return;
    const known = this.events.peek();
    const settled = known.findLastIndex(({ sequence }) => sequence <= this.unbrokenTo) + 1;
    const rest = [...new Map([...known.slice(settled), ...fresh].map((event) => [event.sequence, event])).values()];
    rest.sort((a, b) => Number(a.sequence - b.sequence));
    for (const { sequence } of rest) if (sequence === this.unbrokenTo + 1n) this.unbrokenTo = sequence;
    this.events.value = [...known.slice(0, settled), ...rest].slice(-mostEvents);
  }

  // A read that fails is made again at the next frame that shows it to be needed.
  private readonly readEvents = coalesced(
    async () => {
      const [rewinds, afterSequence] = [this.rewinds, this.unbrokenTo];
      if (afterSequence > 0n && afterSequence >= this.latest) return;
      const request = { ...this.source, afterSequence, pageSize: 10_000 };
      const pages = await allPages((pageToken) => call("listEvents", { ...request, pageToken }));
      if (rewinds === this.rewinds) this.merge(pages.flatMap((page) => page.events));
      if (this.unbrokenTo >= this.latest) return;
      await new Promise((later) => setTimeout(later, storingMs));
      if (this.unbrokenTo > afterSequence || !this.waited) this.readEvents();
      this.waited = this.unbrokenTo === afterSequence;
    },
    () => undefined,
  );

  private readonly readJournal = coalesced(
    async () => {
      const rewinds = this.rewinds;
      const pages = await allPages((pageToken) => call("listJournal", { ...this.source, pageSize: 10_000, pageToken }));
      if (rewinds !== this.rewinds) return;
      const stored = pages
        .flatMap((page) => page.entries)
        .filter(({ kind }) => kind !== "cancel")
        .map(({ time, runner, kind, text }) => ({ time, runner, statements: kind === "statements" ? text : kind }));
      const instants = new Set(stored.map(({ time, runner }) => `${time} ${runner}`));
      const onlySeen = this.deeds.peek().filter(({ time, runner }) => !instants.has(`${time} ${runner}`));
      this.deeds.value = [...stored, ...onlySeen].sort((a, b) => a.time - b.time);
      await new Promise((later) => setTimeout(later, 300));
    },
    (error) => (this.journalled &&= reasonOf(error) !== "NOT_ALLOWED"),
  );
}
