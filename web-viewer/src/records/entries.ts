// The lines of the timeline: events, and what people did.

import type { Event } from "#proto/world";
import { processSubject } from "../plant/events";
import { eventPhrase, paraphrase } from "../plant/paraphrase";
import type { Plant } from "../plant/plant";
import type { Deed } from "../session/history";

export interface Entry {
  time: number;
  kind: "deed" | "hazard" | "good" | "bad" | "plain";
  /** Whether it is shown when only the key events are. */
  key: boolean;
  who: string;
  words(): string;
  /** What to ask `why` about. */
  subject?: string;
}

const actionKinds = ["action", "done", "failed", "cancelled"];
// A hand that drags a control sends many settings, which are one deed.
const strokeSeconds = 2;

function subjectOf({ kind, name, subject }: Event): string | undefined {
  if (kind === "start") return processSubject({ name, subject });
  if (kind === "mode") return `${subject || "self"} is ${name}`;
  if (kind === "landmark") return subject;
  return ["goal", "emit", "violation"].includes(kind) ? name : undefined;
}

function kindOf({ kind, name, hazard, points }: Event): Entry["kind"] {
  if ((kind === "start" && hazard) || kind === "violation") return "hazard";
  if (kind === "action" || kind === "structure") return "deed";
  if (kind === "failed" || points < 0 || (kind === "finish" && name !== "passed")) return "bad";
  return ["goal", "score", "finish"].includes(kind) ? "good" : "plain";
}

function withoutStrokes(deeds: readonly Deed[]): Deed[] {
  const target = ({ statements }: Deed) => /^([^;]+) := [-\d][^;]*$/.exec(statements)?.[1];
  return deeds.filter((deed, index) => {
    const next = deeds[index + 1];
    return !(
      next &&
      target(deed) &&
      target(next) === target(deed) &&
      next.runner === deed.runner &&
      next.time - deed.time < strokeSeconds
    );
  });
}

/** The events of actions that only serve others: a task and its steps are news, and the movements within those are not. */
function routineOf(events: readonly Event[]): Set<Event> {
  const routine = new Set<Event>();
  const open = new Map<string, Set<bigint>>();
  for (const event of events) {
    if (!actionKinds.includes(event.kind)) continue;
    const running = open.get(event.subject) ?? new Set<bigint>();
    open.set(event.subject, running);
    running.delete(event.actionId);
    if (event.kind !== "failed" && (event.name === "order" || running.size > 1)) routine.add(event);
    if (event.kind === "action" && event.name !== "order") running.add(event.actionId);
  }
  return routine;
}

/** Oldest first, with each deed before the events of its instant. */
export function entriesOf(events: readonly Event[], deeds: readonly Deed[], plant: Plant): Entry[] {
  const told = new Set(deeds.flatMap(({ time, runner }) => [`${time}`, `${time} ${runner}`]));
  // A deed's own line says more than the events that it begins with.
  const isTold = ({ kind, time, subject }: Event) => told.has(kind === "action" ? `${time} ${subject}` : `${time}`);
  const ofDeeds = withoutStrokes(deeds).map(({ time, runner, statements }): Entry => ({
    time,
    kind: "deed",
    key: true,
    who: runner,
    words: () => paraphrase(statements, plant),
  }));
  const routine = routineOf(events);
  const ofEvents = events.map((event): Entry => {
    const kind = kindOf(event);
    const notable = kind !== "plain" || event.hazard || event.kind === "emit" || event.kind === "cancelled";
    return {
      time: event.time,
      kind,
      key: notable && !routine.has(event) && !(kind === "deed" && isTold(event)),
      who: actionKinds.includes(event.kind) ? event.subject : "",
      words: () => eventPhrase(event, plant),
      subject: subjectOf(event),
    };
  });
  return [...ofDeeds, ...ofEvents].sort((a, b) => a.time - b.time);
}
