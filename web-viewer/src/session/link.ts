import type { MessageInitShape } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import type { ActRequestSchema, Participant } from "#proto/simulator";
import type { Action, Frame, SelectionSchema } from "#proto/world";
import { call, reasonOf, Refusal } from "../protocol/call";
import { Stream } from "../protocol/stream";
import { keepSeat, type Place, type Seat } from "./seat";

const idleTimeout = { seconds: 30n };
const retryMs = [200, 500, 1000, 2000];
const passingReasons = ["UNREACHABLE", "SHUTTING_DOWN", "STORAGE", "PARTICIPANT_NOT_FOUND"];

export interface Watch {
  selection: MessageInitShape<typeof SelectionSchema>;
  frameRate: number;
}

// `randomUUID` is missing from pages that come over plain HTTP.
const newRequestId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** A participant's tie to a running session, which mends itself until it is closed or the session ends. */
export class Link {
  readonly state = signal<"connecting" | "live" | "reconnecting" | "ended">("connecting");
  readonly participant = signal<Participant | undefined>(undefined);
  /** Why it has ended, unless it was closed from here. */
  failure?: Refusal;
  onFrame: (frame: Frame) => void = () => undefined;
  private stream?: Stream;
  private watched?: Watch;
  private lastFrame = 0n;

  constructor(
    readonly place: Place,
    private seat: Seat,
  ) {
    void this.keepUp();
  }

  /** The fields by which a unary call says who makes it. */
  get caller() {
    return { sessionId: this.place.session, participantId: this.seat.participant ?? "" };
  }

  /** Resolves once the link is live, and fails if it ends first. */
  whenLive(): Promise<void> {
    return new Promise((resolve, reject) => {
      const stop = this.state.subscribe((state) => {
        if (state === "live") resolve();
        else if (state === "ended") reject(this.failure ?? new Refusal("CANCELLED", "You have left the session."));
        else return;
        queueMicrotask(() => stop());
      });
    });
  }

  watch(watch: Watch) {
    if (JSON.stringify(watch) === JSON.stringify(this.watched)) return;
    this.watched = watch;
    this.lastFrame = 0n;
    // If the stream has broken, the next one asks again.
    this.sendWatch().catch(() => undefined);
  }

  /** An action that the link broke under is sent again. None is accepted meanwhile, since the plant has moved on. */
  async act(
    request: Pick<MessageInitShape<typeof ActRequestSchema>, "action" | "detached">,
  ): Promise<Action | undefined> {
    if (this.state.peek() === "connecting") await this.whenLive();
    if (this.state.peek() !== "live") throw new Refusal("UNREACHABLE", "Not done: there is no connection.");
    const reply = await this.insist({ case: "act", value: { ...request, requestId: newRequestId() } });
    return reply.case === "acted" ? reply.value.action : undefined;
  }

  async cancel(actionId: bigint) {
    await this.insist({ case: "cancel", value: { actionId } });
  }

  /** Goes on as another of the role's bodies. What the last one has begun goes on too. */
  async takeBody(body: string) {
    if (this.state.peek() !== "live" || body === this.participant.peek()?.body) return;
    this.state.value = "connecting";
    this.seat = { ...this.seat, body };
    try {
      await call("leaveSession", { ...this.caller, keepActions: true });
    } finally {
      this.stream?.close(new Refusal("PARTICIPANT_NOT_FOUND", "You have left the session."));
    }
  }

  /** Leaves the session. What the participant has begun is cancelled. */
  close() {
    if (this.state.peek() === "ended") return;
    this.state.value = "ended";
    this.stream?.close();
    this.leave();
  }

  private leave() {
    if (this.seat.participant) call("leaveSession", this.caller, { keepalive: true }).catch(() => undefined);
    keepSeat(this.place, { name: this.seat.name });
  }

  private async insist(request: Parameters<Stream["request"]>[0]) {
    const { participant } = this.seat;
    for (;;) {
      await this.whenLive();
      if (this.seat.participant !== participant || !this.stream) {
        throw new Refusal("UNREACHABLE", "The connection was lost. Check whether your last action was done.");
      }
      try {
        return await this.stream.request(request);
      } catch (error) {
        if (!["UNREACHABLE", "SHUTTING_DOWN"].includes(reasonOf(error))) throw error;
        await new Promise((later) => setTimeout(later));
      }
    }
  }

  private get isEnded() {
    return this.state.peek() === "ended";
  }

  private async keepUp() {
    for (let failures = 0; !this.isEnded; failures++) {
      try {
        const stream = await this.connect();
        if (this.isEnded) return stream.close();
        this.state.value = "live";
        failures = 0;
        throw await stream.ended;
      } catch (error) {
        this.stream?.close();
        if (this.isEnded) return;
        if (!passingReasons.includes(reasonOf(error))) {
          this.failure = error instanceof Refusal ? error : new Refusal("INTERNAL", String(error));
          this.state.value = "ended";
          return;
        }
        if (reasonOf(error) === "PARTICIPANT_NOT_FOUND") this.seat = { ...this.seat, participant: undefined };
        if (this.state.peek() === "live") this.state.value = "reconnecting";
        await new Promise((later) => setTimeout(later, retryMs[Math.min(failures, retryMs.length - 1)]));
      }
    }
  }

  private async connect(): Promise<Stream> {
    if (!this.seat.participant) {
      const { session: sessionId, role, body } = { ...this.place, ...this.seat };
      const { id } = await call("joinSession", { sessionId, role, body, name: this.seat.name, idleTimeout });
      keepSeat(this.place, (this.seat = { ...this.seat, participant: id }));
      if (this.isEnded) this.leave();
      this.lastFrame = 0n;
    }
    const stream = (this.stream = new Stream(this.place.session, (frame) => {
      this.lastFrame = frame.number;
      this.onFrame(frame);
    }));
    const opened = await stream.request({ case: "open", value: this.caller });
    if (opened.case === "opened") this.participant.value = opened.value;
    await this.sendWatch();
    return stream;
  }

  private async sendWatch() {
    if (!this.watched) return;
    await this.stream?.request({ case: "watch", value: { ...this.watched, afterFrame: this.lastFrame } });
  }
}
