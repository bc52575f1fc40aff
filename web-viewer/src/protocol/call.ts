import { create, fromBinary, toBinary, type MessageInitShape, type MessageShape } from "@bufbuild/protobuf";
import { Simulator } from "#proto/simulator";
import { Tokens } from "#proto/tokens";
import { headersFor } from "./tokens";

const methods = { ...Simulator.method, ...Tokens.method };
type Methods = typeof methods;

/** Unless they are given, the session is the request's, and the token is the one that this tab holds for that. */
type Options = Pick<RequestInit, "signal" | "keepalive"> & { session?: string; token?: string };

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
  { session, token, ...options }: Options = {},
): Promise<MessageShape<Methods[Name]["output"]>> {
  const method: Methods[Name] = methods[name];
  const input: Methods[Name]["input"] = method.input;
  const body = toBinary(input, create(input, request)) as Uint8Array<ArrayBuffer>;
  const named = session ?? ("sessionId" in request ? String(request.sessionId ?? "") : "");
  const headers = { "Content-Type": "application/proto", ...headersFor(named, token) };
  const { bytes } = await send(`${method.parent.typeName}/${method.name}`, {
    method: "POST",
    headers,
    body,
    ...options,
  });
  return fromBinary<Methods[Name]["output"]>(method.output, bytes);
}

/** Gets a page or a picture that the server makes. It fails with a `Refusal`. */
export async function fetchFile(address: string, session: string): Promise<Blob> {
  const { bytes, type } = await send(address, { headers: headersFor(session) });
  return new Blob([bytes], { type });
}

async function send(address: string, request: RequestInit) {
  let response: Response;
  let bytes: Uint8Array<ArrayBuffer>;
  try {
    response = await fetch(address, request);
    bytes = new Uint8Array(await response.arrayBuffer());
  } catch (error) {
    throw request.signal?.aborted ? error : unreachable();
  }
  if (!response.ok) throw refusalIn(bytes);
  return { bytes, type: response.headers.get("Content-Type") ?? "" };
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
