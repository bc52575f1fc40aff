import { FileText } from "lucide-preact";
import { SessionFileLink } from "../access/server_files";
import { roleTitle } from "../plant/places";
import { figures } from "../plant/quantities";
import { Brand } from "../widgets/brand";
import { ThemeButton } from "../widgets/buttons";
import { ClockControls } from "./clock_controls";
import { useVisit } from "./context";

const mostFaces = 5;

export function Face({ name }: { name: string }) {
  const words = name.match(/[\p{L}\p{N}]+/gu) ?? ["?"];
  return (
    <span
      class="face"
      aria-hidden="true"
      data-initials={words
        .slice(0, 2)
        .map((word) => [...word][0])
        .join("")}
    />
  );
}

function Faces() {
  const { live, present } = useVisit();
  const attendees = live?.attendees.value ?? [];
  return (
    <ul class="faces" aria-label="Present">
      {attendees.slice(0, mostFaces).map((one) => {
        const said = `${one.name}, ${roleTitle(one, present.plant)}`;
        return (
          <li key={one.name} title={said} aria-label={said}>
            <Face name={one.name} />
          </li>
        );
      })}
      {attendees.length > mostFaces && <li>+{attendees.length - mostFaces}</li>}
    </ul>
  );
}

function Score() {
  const { world, history } = useVisit();
  if (!history.events.value.some(({ kind }) => kind === "score")) return null;
  return (
    <p class="score">
      Score <strong>{figures(world.situation.value.score)}</strong>
    </p>
  );
}

export function DebriefLink() {
  const { source } = useVisit();
  return (
    <SessionFileLink session={source.sessionId} file="debrief" seenBy={source.role}>
      <FileText /> Debrief
    </SessionFileLink>
  );
}

export function TopBar() {
  const {
    present: { plant },
    live,
    terms,
    instructs,
    source,
  } = useVisit();
  const who = live?.link.participant.value;
  const [name, role] = [who?.name ?? "Replay", roleTitle(who ?? { role: source.role, body: "" }, plant)];
  return (
    <header class="bar">
      {terms.stored && <Brand />}
      <div class="heading">
        <h1>{plant.title}</h1>
        {terms.stored && <small>{role.split(/[ ()]/).includes(name) ? role : `${name} · ${role}`}</small>}
      </div>
      <ClockControls />
      <div class="row end">
        <Score />
        {terms.stored && (
          <>
            <Faces />
            {(instructs || !live) && <DebriefLink />}
            <ThemeButton />
          </>
        )}
      </div>
    </header>
  );
}
