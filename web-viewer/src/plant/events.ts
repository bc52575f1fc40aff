import type { Event } from "#proto/world";

export const isHazardStart = ({ kind, hazard }: Event) => kind === "start" && hazard;

/** The process that an event starts or ends, as `why` takes it. */
export const processSubject = ({ name, subject }: Pick<Event, "name" | "subject">) =>
  subject ? `${name}(${subject})` : name;
