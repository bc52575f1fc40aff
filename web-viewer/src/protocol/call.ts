import { create, fromBinary, toBinary, type MessageInitShape, type MessageShape } from "@bufbuild/protobuf";
import { Simulator } from "#proto/simulator";

type Methods = typeof Simulator.method;

/** A call that failed, with the protocol's reason, or `UNREACHABLE` if the server gave no answer. */
export class Refusal extends Error {
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

export const unreachable = () => new Refusal("UNREACHABLE", "The server cannot be reached.");

export const reasonOf = (error: unknown) => (error instanceof Refusal ? error.reason : "");

/** Makes one unary call. It fails with a `Refusal`, or with the signal's reason once that is aborted. */
export async function call<Name extends keyof Methods>(
  name: Name,
  request: MessageInitShape<Methods[Name]["input"]>,
  options: Pick<RequestInit, "signal" | "keepalive"> = {},
): Promise<MessageShape<Methods[Name]["output"]>> {
  const method: Methods[Name] = Simulator.method[name];
  const input: Methods[Name]["input"] = method.input;
  const body = toBinary(input, create(input, request)) as Uint8Array<ArrayBuffer>;
  let response: Response;
  let bytes: Uint8Array;
  try {
    const headers = { "Content-Type": "application/proto" };
    response = await fetch(`${Simulator.typeName}/${method.name}`, { method: "POST", headers, body, ...options });
    bytes = new Uint8Array(await response.arrayBuffer());
  } catch (error) {
    throw options.signal?.aborted ? error : unreachable();
  }
  if (!response.ok) throw refusalIn(bytes);
  return fromBinary<Methods[Name]["output"]>(method.output, bytes);
}

function refusalIn(bytes: Uint8Array): Refusal {
  try {
    const { reason, message } = JSON.parse(new TextDecoder().decode(bytes)) as { reason: string; message: string };
    return new Refusal(reason, message);
  } catch {
    // Something between here and the server has answered in its place.
    return unreachable();
  }
}

/** Gathers the pages of a listing. */
export async function allPages<Page extends { nextPageToken: string }>(
  read: (pageToken: string) => Promise<Page>,
): Promise<Page[]> {
  let page = await read("");
  const pages = [page];
  while (page.nextPageToken) pages.push((page = await read(page.nextPageToken)));
  return pages;
}
