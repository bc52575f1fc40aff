import { create, fromBinary, fromJsonString, toBinary, type MessageInitShape } from "@bufbuild/protobuf";
import { InteractRequestSchema, InteractResponseSchema, Simulator, type InteractResponse } from "#proto/simulator";
import type { Frame } from "#proto/world";
import { Refusal, unreachable } from "./call";
import { subprotocolsFor } from "./tokens";

type Request = MessageInitShape<typeof InteractRequestSchema>["kind"];
type Reply = InteractResponse["kind"];

// Browsers hide WebSocket pings, and take minutes to notice a link that has gone silent.
const heartbeatMs = 8000;

/** A refusal that comes before the server has heard from the page is in JSON. */
const decode = (data: string | ArrayBuffer) =>
  typeof data === "string"
    ? fromJsonString(InteractResponseSchema, data)
    : fromBinary(InteractResponseSchema, new Uint8Array(data));

/** One `Interact` stream. Once it has ended it is of no more use. */
export class Stream {
  /** Gives the cause, once the stream has ended. */
  readonly ended: Promise<Refusal>;
  private end!: (cause: Refusal) => void;
  private cause?: Refusal;
  private readonly socket: WebSocket;
  private readonly unsent: Uint8Array[] = [];
  private readonly waiting: { resolve: (reply: Reply) => void; reject: (cause: Refusal) => void }[] = [];
  private readonly heartbeat = setInterval(() => this.beat(), heartbeatMs);
  private silent = false;

  constructor(
    session: string,
    private readonly onFrame: (frame: Frame) => void,
  ) {
    this.ended = new Promise((resolve) => (this.end = resolve));
    const url = new URL(`${Simulator.typeName}/Interact`, document.baseURI);
    // A proxy finds the session's server by this.
    url.searchParams.set("session", session);
    this.socket = new WebSocket(url.href.replace(/^http/, "ws"), subprotocolsFor(session));
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => this.unsent.splice(0).forEach((bytes) => this.socket.send(bytes));
    this.socket.onmessage = ({ data }) => this.receive(decode(data).kind);
    this.socket.onclose = () => this.close();
  }

  request(kind: Request): Promise<Reply> {
    if (this.cause) return Promise.reject(this.cause);
    const bytes = toBinary(InteractRequestSchema, create(InteractRequestSchema, { kind }));
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(bytes);
    else this.unsent.push(bytes);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  close(cause = unreachable()) {
    if (this.cause) return;
    this.cause = cause;
    clearInterval(this.heartbeat);
    this.socket.onmessage = null;
    this.socket.close();
    for (const { reject } of this.waiting.splice(0)) reject(cause);
    this.end(cause);
  }

  private receive(reply: Reply) {
    this.silent = false;
    if (reply.case === "frame") return this.onFrame(reply.value);
    const asker = this.waiting.shift();
    if (reply.case !== "error") return asker?.resolve(reply);
    const refusal = new Refusal(reply.value.reason, reply.value.message);
    if (asker) asker.reject(refusal);
    else this.close(refusal);
  }

  private beat() {
    if (this.silent) return this.close();
    this.silent = true;
    const action = { case: "sensory" as const, value: { expressions: ["time"] } };
    // Any answer shows that the link is alive, a refusal too.
    this.request({ case: "act", value: { action } }).catch(() => undefined);
  }
}
