// Who this tab is in a session. It outlasts a reload, and is not shared with other tabs.

export interface Place {
  session: string;
  role: string;
  body: string;
}

export interface Seat {
  name: string;
  participant?: string;
  /** The body that has been taken in place of the link's. */
  body?: string;
}

const key = ({ session, role, body }: Place) => `seat ${JSON.stringify([session, role, body])}`;

export function seatAt(place: Place): Seat | undefined {
  const kept = sessionStorage.getItem(key(place));
  return kept ? (JSON.parse(kept) as Seat) : undefined;
}

export function keepSeat(place: Place, seat: Seat) {
  sessionStorage.setItem(key(place), JSON.stringify(seat));
}

export const usualName = () => localStorage.getItem("name") ?? "";

export const keepUsualName = (name: string) => localStorage.setItem("name", name);
