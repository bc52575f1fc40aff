import { signal } from "@preact/signals";
import { complaint } from "../plant/words";

export interface Notice {
  tone: "plain" | "good" | "refusal" | "danger";
  heading: string;
  detail?: string;
  /** A button that leads on from it. */
  sequel?: { label: string; follow(): void };
}

const shownMs = { plain: 5000, good: 5000, refusal: 9000, danger: 12_000 };

/** The passing messages of the page. */
export const notices = signal<readonly Notice[]>([]);

export const dismiss = (notice: Notice) => (notices.value = notices.peek().filter((other) => other !== notice));

export function announce(notice: Notice) {
  const others = notices.peek().filter(({ heading, detail }) => heading !== notice.heading || detail !== notice.detail);
  notices.value = [...others.slice(-2), notice];
  setTimeout(() => dismiss(notice), shownMs[notice.tone]);
}

/** Gives a handler that tells the user why something was not done. */
export const reportAs = (heading: string) => (error: unknown) =>
  announce({ tone: "refusal", heading, detail: complaint(error) });
