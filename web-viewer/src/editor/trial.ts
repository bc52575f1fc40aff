import { signal } from "@preact/signals";
import type { Mistake } from "#proto/station";
import { Clock_Mode } from "#proto/world";
import { complaint } from "../plant/words";
import { call } from "../protocol/call";
import { coalesced } from "../session/coalesced";
import type { Model } from "../session/launch";
import { Visit } from "../session/visit";
import { draftName } from "./code_view";

const typingMs = 400;

const erase = (sessionId: string) =>
  void call("deleteSession", { sessionId }, { keepalive: true }).catch(() => undefined);

/** Checks a draft as it is typed, and keeps its latest sound version running in a session that leaves no trace. */
export class Trial {
  readonly checking = signal(true);
  readonly mistakes = signal<Mistake[]>([]);
  /** Why a draft with no mistakes does not run. */
  readonly failure = signal("");
  readonly visit = signal<Visit | undefined>(undefined);
  text = "";
  private typing?: number;
  private ended = false;

  get model() {
    return {
      case: "source",
      value: { main: { name: draftName, content: new TextEncoder().encode(this.text) } },
    } satisfies Model;
  }

  revise(text: string) {
    this.text = text;
    this.checking.value = true;
    clearTimeout(this.typing);
    this.typing = setTimeout(this.run, typingMs);
  }

  end() {
    this.ended = true;
    clearTimeout(this.typing);
    this.show(undefined);
  }

  readonly run = coalesced(
    async () => {
      const { text, model } = this;
      const isStale = () => this.ended || text !== this.text;
      const { mistakes } = await call("checkSource", model.value);
      if (isStale()) return;
      [this.mistakes.value, this.failure.value] = [mistakes, ""];
      if (mistakes.length === 0) await this.start(model);
      this.checking.value = isStale();
    },
    (error) => ([this.failure.value, this.checking.value] = [complaint(error), false]),
  );

  private async start(model: Model) {
    const session = await call("createSession", {
      model,
      clock: { mode: Clock_Mode.REAL_TIME },
      recording: { disabled: true },
    });
    try {
      const place = { session: session.id, role: "instructor", body: "" };
      this.show(await Visit.begin(session, place, { name: "Author" }, { stored: false, alone: true }));
      if (this.ended) this.show(undefined);
    } catch (error) {
      erase(session.id);
      throw error;
    }
  }

  private show(visit: Visit | undefined) {
    const before = this.visit.peek();
    if (before) visit?.carryOn(before);
    this.visit.value = visit;
    before?.end();
    if (before) erase(before.session.id);
  }
}
