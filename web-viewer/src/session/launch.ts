// Starts a session, and takes this page into it.

import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Counterexample } from "#proto/answer";
import type { CreateSessionRequestSchema } from "#proto/simulator";
import { Clock_Mode, type RoleDefinition } from "#proto/world";
import { call } from "../protocol/call";
import { sessionAddress } from "../routes";
import { keepSeat, usualName } from "./seat";

export type Model = NonNullable<MessageInitShape<typeof CreateSessionRequestSchema>["model"]>;

export const builtInRoles = ["instructor", "operator", "observer"];

/** A water network changes by the hour, and so runs faster than life. */
export const networkSpeed = 60;

export const isNetworkFile = (name: string) => /\.inp$/i.test(name);

export const isNetwork = (model: Model) => model.case === "source" && isNetworkFile(model.value.main?.name ?? "");

/** The scenario's first role of its own, which is written for those who are to learn from it. */
function traineeRole(roles: RoleDefinition[]): string {
  return (
    roles.find(({ name, does }) => !builtInRoles.includes(name) && !does.includes("everything"))?.name ?? "operator"
  );
}

/** A class starts frozen, so that people can join first. One who practises alone starts at once. */
export async function launch(model: Model, as: "instructor" | "alone") {
  const alone = as === "alone";
  const { id } = await call("createSession", {
    model,
    seed: BigInt(crypto.getRandomValues(new Uint32Array(1))[0] ?? 0),
    clock: alone ? { mode: Clock_Mode.REAL_TIME, speed: isNetwork(model) ? networkSpeed : 1 } : undefined,
    recording: isNetwork(model) ? undefined : { interval: 0.25 },
  });
  const role = alone ? traineeRole((await call("describe", { sessionId: id, brief: true })).roles) : "instructor";
  const place = { session: id, role, body: "" };
  keepSeat(place, { name: alone ? usualName() || "Trainee" : "Instructor" });
  location.hash = sessionAddress(place, alone);
}

/** The sessions that are to play their past as soon as this page enters them. */
export const awaitingReplay = new Set<string>();

/** Runs a counterexample up to its violation, in a new session of the same model. */
export async function replayCounterexample(from: string, { settings, seed, script }: Counterexample, time: number) {
  const { id } = await call("forkSession", { sessionId: from, afresh: { settings, seed } });
  if (script) await call("act", { sessionId: id, action: { case: "statements", value: script } });
  await call("advance", { sessionId: id, limit: { case: "time", value: time }, selection: { eventsOnly: true } });
  const place = { session: id, role: "instructor", body: "" };
  keepSeat(place, { name: "Instructor" });
  awaitingReplay.add(id);
  location.hash = sessionAddress(place);
}
