import { batch, signal } from "@preact/signals";
import {
  Action_State,
  Clock_Mode,
  type Action,
  type Attendance_Attendee,
  type Frame,
  type Variable,
} from "#proto/world";
import { paraphrase } from "../plant/paraphrase";
import { complaint, title } from "../plant/words";
import { call, reasonOf } from "../protocol/call";
import { coalesced } from "./coalesced";
import { setting } from "./control";
import { networkSpeed } from "./launch";
import type { Link } from "./link";
import { announce, reportAs } from "./notices";
import type { World } from "./world";

const framingMs = 500;

/** What one of this participant's actions gave back, such as a meter's reading. */
export interface Result {
  time: number;
  deed: string;
  shown: string;
}

export async function describe(link: Link) {
  const [description, schematic] = await Promise.all([
    call("describe", { ...link.caller, brief: true }),
    call("getSchematic", link.caller),
  ]);
  return [description, schematic] as const;
}

/** The present of a running session: its clock, its people, and what this participant does in it. */
export class Live {
  readonly running = signal(false);
  readonly speed = signal(1);
  readonly stopped = signal("");
  readonly attendees = signal<readonly Attendance_Attendee[]>([]);
  readonly results = signal<readonly Result[]>([]);
  readonly rewinds = signal<number | undefined>(undefined);
  /** This participant's statements, by the id of their action. */
  private readonly begun = new Map<bigint, string>();
  /** Those that were still running when they were answered, and whose failure is therefore news. */
  private readonly awaited = new Set<bigint>();
  private readonly intentions = new Map<string, { value: number }>();
  private lastEvent?: bigint;

  constructor(
    readonly link: Link,
    private readonly world: World,
    private readonly alone: boolean,
  ) {
    if (world.schematic.map) this.speed.value = networkSpeed;
  }

  /** Who sets the clock and rewinds. One who practises alone made the session, and does so with its own role. */
  get timekeeper() {
    return this.alone ? { sessionId: this.link.caller.sessionId } : this.link.caller;
  }

  get name() {
    return this.link.participant.value?.name ?? "";
  }

  note(frame: Frame) {
    const rewound = frame.rewinds !== (this.rewinds.peek() ?? frame.rewinds);
    const missedEvents = frame.full && frame.lastEventSequence !== (this.lastEvent ?? 0n);
    if (rewound || missedEvents || frame.events.some(({ kind }) => kind === "structure")) this.redescribe();
    this.lastEvent = frame.lastEventSequence;
    batch(() => {
      if (rewound) this.forgetAfter(frame.time);
      this.rewinds.value = frame.rewinds;
      this.stopped.value = frame.stopped?.message ?? "";
      if (frame.attendance) this.attendees.value = frame.attendance.attendees;
      if (frame.clock) this.running.value = frame.clock.mode !== Clock_Mode.PAUSED;
      if (frame.clock?.mode === Clock_Mode.REAL_TIME) this.speed.value = frame.clock.speed ?? 1;
      for (const action of frame.actions) if (action.runner === this.name) this.noteOwn(action);
    });
  }

  /** Runs statements, and tells the user if they fail, now or later. Gives nothing if they were refused. */
  async run(statements: string, detached = false): Promise<Action | undefined> {
    try {
      const action = await this.link.act({ action: { case: "statements", value: statements }, detached });
      if (action) this.follow(action);
      return action;
    } catch (error) {
      reportAs(paraphrase(statements, this.world.plant))(error);
      return undefined;
    }
  }

  /** Tells the user if an action that is still running comes to fail. */
  follow(action: Action) {
    if (action.state === Action_State.RUNNING) this.awaited.add(action.id);
  }

  async set(variable: Variable, value: number): Promise<Action | undefined> {
    const intention = { value };
    this.intentions.set(variable.path, intention);
    const action = await this.run(setting(variable, value));
    const forget = () => this.intentions.get(variable.path) === intention && this.intentions.delete(variable.path);
    // The frame that shows a setting comes after the reply.
    if (action) setTimeout(forget, framingMs);
    else forget();
    return action;
  }

  /** Where this participant has just put an input, so that a quick hand goes on from there. */
  intended(path: string): number | undefined {
    return this.intentions.get(path)?.value;
  }

  demonstrate() {
    const action = { case: "operational", value: { kind: { case: "demonstrate", value: {} } } } as const;
    this.link.act({ action }).catch(reportAs("The demonstration did not start"));
  }

  cancel(action: Action) {
    this.link.cancel(action.id).catch(reportAs("Not cancelled"));
  }

  setClock(running: boolean, speed = this.speed.peek()) {
    this.speed.value = speed;
    const clock = running ? { mode: Clock_Mode.REAL_TIME, speed } : { mode: Clock_Mode.PAUSED };
    call("setClock", { ...this.timekeeper, clock }).catch(reportAs("The clock was not changed"));
  }

  step(seconds: number) {
    const request = { limit: { case: "duration", value: seconds }, selection: { eventsOnly: true } } as const;
    call("advance", { ...this.timekeeper, ...request }).catch(reportAs("Time did not pass"));
  }

  private forgetAfter(time: number) {
    this.begun.clear();
    this.awaited.clear();
    this.results.value = this.results.peek().filter((result) => result.time <= time);
  }

  private noteOwn(action: Action) {
    if (action.statements) this.begun.set(action.id, action.statements);
    if (action.state === Action_State.RUNNING) return;
    const deed = () => {
      // A called action carries no arguments, but the statements that called it do.
      const call = [...this.begun].findLast(([id, text]) => id <= action.id && text.startsWith(`${action.name}(`));
      const statements = action.statements || call?.[1];
      return statements ? paraphrase(statements, this.world.plant) : title(action.name);
    };
    if (this.awaited.delete(action.id) && action.state === Action_State.FAILED) {
      announce({ tone: "refusal", heading: deed(), detail: complaint(action.error) });
    }
    // An action that returns what it has called gives the same result twice.
    const last = this.results.peek().at(-1);
    const isRepeat = last?.time === action.ended && last.shown === action.shown;
    if (action.state === Action_State.DONE && action.shown && !isRepeat) {
      this.results.value = [
        ...this.results.peek().slice(-19),
        { time: action.ended, deed: deed(), shown: action.shown },
      ];
      announce({ tone: "plain", heading: deed(), detail: action.shown });
    }
  }

  private readonly redescribe = coalesced(
    async () => {
      await this.link.whenLive();
      this.world.describe(...(await describe(this.link)));
    },
    (error) => {
      if (reasonOf(error) === "UNREACHABLE") setTimeout(this.redescribe, 1000);
    },
  );
}
