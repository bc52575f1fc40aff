import { batch, effect, signal, untracked } from "@preact/signals";
import { Session_State, type Session } from "#proto/simulator";
import { Clock_Mode, Type_Kind, type Event, type Frame } from "#proto/world";
import { Crew } from "../crew/crew";
import { isHazardStart, processSubject } from "../plant/events";
import { eventPhrase, paraphrase } from "../plant/paraphrase";
import { clockTime } from "../plant/quantities";
import { call } from "../protocol/call";
import { History } from "./history";
import { Inquiry, type Question } from "./inquiry";
import { awaitingReplay } from "./launch";
import { Link, type Watch } from "./link";
import { describe, Live } from "./live";
import { announce, reportAs } from "./notices";
import { gaugesOf, Recorder } from "./recorder";
import { Replay, review } from "./replay";
import type { Place, Seat } from "./seat";
import { watchFor } from "./watch";
import { World } from "./world";

export type Panel = "task" | "crew" | "part" | "ask" | "instruct";

export interface Terms {
  /** Whether the session is recorded, and so has a past to look at. */
  stored: boolean;
  /** Whether there is no instructor, so that the clock is the trainee's own. */
  alone: boolean;
}

/** One page's stay in a session, running or ended: all that its panels share. */
export class Visit {
  readonly history: History;
  readonly recorder: Recorder;
  readonly replay: Replay;
  readonly inquiry: Inquiry;
  readonly tutor: Inquiry;
  readonly live: Live | undefined;
  readonly crew: Crew;
  readonly selected = signal<string | undefined>(undefined);
  readonly panel = signal<Panel>("task");
  /** Set while the selected part's panel has yet to take the keyboard's focus. */
  readonly summons = signal(false);
  /** While set, what the user does is tried on a copy of the plant instead. */
  readonly trying = signal(false);
  /** How far a what-if looks, in seconds. */
  readonly horizon = signal(30);
  private readonly stopWatching: () => void;

  static async begin(session: Session, place: Place, seat: Seat, terms: Terms): Promise<Visit> {
    if (session.state === Session_State.ENDED) {
      const { world } = await review({ sessionId: session.id, role: place.role }, session.time);
      return new Visit(session, terms, world, undefined);
    }
    const link = new Link(place, seat);
    try {
      await link.whenLive();
      return new Visit(session, terms, new World(...(await describe(link))), link);
    } catch (error) {
      link.close();
      throw error;
    }
  }

  private constructor(
    readonly session: Session,
    readonly terms: Terms,
    /** The plant as it is now, or as it was at the end. */
    readonly present: World,
    link: Link | undefined,
  ) {
    const { schematic } = present;
    this.history = new History(this.source, terms.stored);
    this.recorder = new Recorder(present, terms.stored ? this.source : undefined);
    this.replay = new Replay(this.source, this.history, reportAs("That time cannot be shown"));
    this.inquiry = new Inquiry(link);
    this.tutor = new Inquiry(link);
    this.live = link && new Live(link, present, terms.alone);
    this.crew = new Crew(present, this.live);
    if (link && this.instructs && !terms.alone) this.panel.value = "instruct";
    if (schematic.map) this.horizon.value = 3600;
    if (link) link.onFrame = (frame) => this.note(frame);
    else this.history.load();

    this.stopWatching = effect(() => {
      this.replay.wanted = [this.selected.value ?? "", ...this.recorder.pens.value.map(({ path }) => path)];
      link?.watch(watchFor(present, this.replay.wanted));
      if (!link) this.fillIn(watchFor(present, this.replay.wanted));
      const time = this.replay.time.peek();
      if (time !== undefined) untracked(() => this.replay.seek(time));
    });
    if (awaitingReplay.delete(session.id)) {
      this.panel.value = "task";
      this.replay.playAll(session.time);
    }
  }

  get source() {
    return { sessionId: this.session.id, role: this.present.plant.description.role };
  }

  /** The plant as it is shown: now, or at the time of the replay. */
  get world(): World {
    return this.replay.world.value ?? this.present;
  }

  /** Whether what is shown is the present of a running session, and so can be acted on. */
  get isNow(): boolean {
    return this.live !== undefined && this.replay.time.value === undefined;
  }

  get instructs(): boolean {
    return this.present.plant.does("everything");
  }

  asks(question: string): boolean {
    return this.live !== undefined && this.present.plant.asks(question);
  }

  select(part: string | undefined) {
    batch(() => {
      this.selected.value = part;
      if (part !== undefined) this.panel.value = "part";
    });
  }

  /** Selects a part, and takes the keyboard to its panel. */
  open(part: string) {
    batch(() => {
      this.select(part);
      this.summons.value = true;
    });
  }

  /** Takes over what was being looked at in an earlier version of the model. */
  carryOn(before: Visit) {
    this.selected.value = before.selected.peek();
    this.panel.value = before.panel.peek();
    const paths = before.recorder.pens.peek().map(({ path }) => path);
    const kept = paths.filter((path) => this.present.plant.variables.has(path));
    if (kept.length > 0) this.recorder.choose(kept);
  }

  /** Does what the user has asked for, or tries it. */
  perform(statements: string) {
    if (this.trying.peek()) this.whatIf(statements);
    else void this.crew.run(statements);
  }

  ask(heading: string, question: Question) {
    this.panel.value = "ask";
    void this.inquiry.ask(heading, question);
  }

  why(heading: string, subject: string, { at = this.replay.time.peek(), negated = false } = {}) {
    this.ask(heading, { case: "why", value: { subject, negated, at } });
  }

  whatIf(statements: string) {
    const { plant } = this.present;
    const ofSelected = gaugesOf(plant.parts.get(this.selected.peek() ?? "")).slice(0, 2);
    const paths = new Set([...this.recorder.pens.peek().map(({ path }) => path), ...ofSelected]);
    const traced = [...paths].filter((path) => plant.variables.get(path)?.type?.kind !== Type_Kind.ENUM);
    const value = { alternatives: [statements], duration: this.horizon.peek(), traced };
    this.ask(`What if: ${paraphrase(statements, this.present.plant)}`, { case: "whatIf", value });
  }

  rewind(target: { case: "time"; value: number } | { case: "snapshot"; value: string }, branchId = "") {
    return call("rewind", { ...this.live?.timekeeper, target, branchId }).catch(reportAs("Not rewound"));
  }

  async restart() {
    if (await this.rewind({ case: "time", value: 0 })) this.live?.setClock(true);
  }

  end() {
    this.stopWatching();
    this.inquiry.clear();
    this.tutor.clear();
    this.replay.leave();
    this.live?.link.close();
  }

  /** Of a large plant that has ended, the values that are wanted now may not have come yet. */
  private fillIn({ selection }: Watch) {
    if (!selection.paths?.length) return;
    const request = call("review", { ...this.source, time: this.session.time, selection });
    request.then(({ frame }) => frame && this.present.apply(frame), reportAs("The values cannot be shown"));
  }

  private note(frame: Frame) {
    const rewinds = this.live?.rewinds.peek();
    const gap = frame.time - this.present.time;
    batch(() => {
      if (rewinds !== undefined && frame.rewinds !== rewinds) this.startOver(frame.time);
      else if (frame.full && frame.clock?.mode === Clock_Mode.PAUSED && this.live?.running.peek())
        this.halt(frame.time);
      else if (rewinds !== undefined && gap > 2 * (this.live?.speed.peek() ?? 1)) this.recorder.fillGap();
      this.present.apply(frame);
      this.live?.note(frame);
      this.crew.note(frame);
      this.history.note(frame);
      this.recorder.record();
      for (const hazard of frame.events.filter(isHazardStart).slice(-2)) this.warnOf(hazard);
      for (const violation of frame.events.filter(({ kind }) => kind === "violation").slice(-2)) this.warnOf(violation);
    });
  }

  /** Some hazards are over in a moment, and would be missed if only those in force were shown. */
  private warnOf(event: Event) {
    const words = eventPhrase(event, this.present.plant);
    const follow = () => this.why(`Why: ${words}?`, processSubject(event), { at: event.time });
    announce({
      tone: "danger",
      heading: event.hazard ? `Hazard: ${words}` : words,
      sequel: this.asks("why") ? { label: "Why?", follow } : undefined,
    });
  }

  /** After a restart of the server, which may have taken back the last moments. */
  private halt(time: number) {
    this.recorder.startOver();
    announce({ tone: "plain", heading: `The session was paused at ${clockTime(time)} while the connection was lost` });
  }

  private startOver(time: number) {
    this.history.rewoundTo(time);
    this.recorder.startOver();
    this.replay.leave();
    this.inquiry.clear();
    this.tutor.clear();
    announce({ tone: "plain", heading: `The session was rewound to ${clockTime(time)}` });
  }
}
