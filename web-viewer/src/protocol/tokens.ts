// The tokens that this browser holds. An invitation belongs to one tab, and the server's token to all of them.

import { signal } from "@preact/signals";

const serverKey = "token";
const invitationKey = (session: string) => `invitation ${session}`;

export const serverToken = signal(localStorage.getItem(serverKey) ?? "");
addEventListener("storage", () => (serverToken.value = localStorage.getItem(serverKey) ?? ""));

export function keepServerToken(token: string) {
  if (token) localStorage.setItem(serverKey, token);
  else localStorage.removeItem(serverKey);
  serverToken.value = token;
}

export const invitationTo = (session: string) => sessionStorage.getItem(invitationKey(session)) ?? "";

export const keepInvitation = (session: string, token: string) => sessionStorage.setItem(invitationKey(session), token);

export function forgetInvitations() {
  for (const key of Object.keys(sessionStorage)) if (key.startsWith(invitationKey(""))) sessionStorage.removeItem(key);
}

/** The session that a join token is for; empty for any other token. */
export const sessionOfToken = (token: string) => /^(.+)\.join_/.exec(token)?.[1] ?? "";

export const tokenFor = (session: string) => invitationTo(session) || serverToken.peek();

/** Says who is calling, and to which session, by which a proxy finds its server. */
export function headersFor(session: string, token = tokenFor(session)): Record<string, string> {
  return {
    // No token has other letters, and a header cannot.
    ...(token && { Authorization: `Bearer ${token.replace(/[^!-~]/g, "?")}` }),
    ...(/^[a-z0-9-]+$/.test(session) && { "isqs-session": session }),
  };
}

/** A WebSocket can have no headers, and its address may be logged, so its token is offered as a subprotocol. */
export function subprotocolsFor(session: string): string[] {
  const bytes = [...new TextEncoder().encode(tokenFor(session))];
  const digits = bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return digits ? ["isqs.v1", `bearer.${digits}`] : [];
}
