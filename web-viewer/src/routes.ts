// The page's addresses, which are all after the `#`.

import { signal } from "@preact/signals";
import { forgetInvitations, keepInvitation, serverToken } from "./protocol/tokens";
import type { Place } from "./session/seat";

export type Route =
  { page: "home" } | { page: "editor"; scenario: string } | { page: "session"; place: Place; alone: boolean };

function parse(hash: string): Route {
  const [path = "", query] = hash.slice(1).split(/\?(.*)/);
  const options = new URLSearchParams(query);
  const option = (name: string) => options.get(name) ?? "";
  const session = /^\/s\/([^/]+)$/.exec(path)?.[1];
  if (session) {
    return {
      page: "session",
      place: { session, role: option("role"), body: option("body") },
      alone: options.has("alone"),
    };
  }
  return path === "/edit" ? { page: "editor", scenario: option("from") } : { page: "home" };
}

function withQuery(path: string, options: Record<string, string>): string {
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value)).toString();
  return query ? `${path}?${query}` : path;
}

export const homeAddress = "#/";

export const editorAddress = (from = "") => withQuery("#/edit", { from });

export const sessionAddress = ({ session, role, body }: Place, alone = false) =>
  withQuery(`#/s/${session}`, { role, body, alone: alone ? "1" : "" });

/** One of the files that the server makes of a session: `debrief` or `schematic.svg`. */
export const sessionFileAddress = (session: string, file: string, role = "") =>
  withQuery(`sessions/${encodeURIComponent(session)}/${file}`, { role });

export const scenarioPictureAddress = (name: string) => `scenarios/${encodeURIComponent(name)}/schematic.svg`;

export const invitationAddress = (session: string, token: string) => withQuery(`#/s/${session}`, { token });

/** It takes an invitation out of the address, where others could see it. */
function arrive(): Route {
  const now = parse(location.hash);
  const token = new URLSearchParams(location.hash.replace(/^[^?]*/, "")).get("token");
  if (now.page === "session" && token) {
    keepInvitation(now.place.session, token);
    history.replaceState(null, "", sessionAddress(now.place));
  }
  // One who has signed in, and has only tried an invitation, goes on by the server's token.
  if (now.page === "home" && serverToken.peek()) forgetInvitations();
  return now;
}

export const route = signal(arrive());
addEventListener("hashchange", () => (route.value = arrive()));
