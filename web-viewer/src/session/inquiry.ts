import type { MessageInitShape } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import type { Answer } from "#proto/answer";
import type { CognitiveActionSchema } from "#proto/question";
import { complaint } from "../plant/words";
import { call } from "../protocol/call";
import type { Link } from "./link";

export type Question = NonNullable<MessageInitShape<typeof CognitiveActionSchema>["kind"]>;

/** A question, with its answer or failure once there is one. */
export interface Exchange {
  heading: string;
  question: Question;
  answer?: Answer;
  failure?: string;
}

/** One question at a time: a new one cancels the one before. They go over HTTP, so as not to hold up actions. */
export class Inquiry {
  readonly exchange = signal<Exchange | undefined>(undefined);
  private asking?: AbortController;

  constructor(private readonly link: Link | undefined) {}

  async ask(heading: string, question: Question) {
    this.asking?.abort();
    const { signal } = (this.asking = new AbortController());
    this.exchange.value = { heading, question };
    try {
      const action = { case: "cognitive", value: { kind: question } } as const;
      const { answer } = await call("act", { ...this.link?.caller, action }, { signal });
      if (!signal.aborted) this.exchange.value = { heading, question, answer };
    } catch (error) {
      if (!signal.aborted) this.exchange.value = { heading, question, failure: complaint(error) };
    }
  }

  clear() {
    this.asking?.abort();
    this.exchange.value = undefined;
  }
}
