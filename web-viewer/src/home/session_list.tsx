import { timestampDate } from "@bufbuild/protobuf/wkt";
import { Trash2 } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { Session_State, type ListSessionsResponse, type Session } from "#proto/simulator";
import type { Scenario } from "#proto/station";
import { SessionFileLink } from "../access/server_files";
import { clockTime } from "../plant/quantities";
import { allPages, call } from "../protocol/call";
import { sessionAddress } from "../routes";
import { reportAs } from "../session/notices";
import { IconButton } from "../widgets/buttons";
import { Confirmation } from "../widgets/dialog";
import { scenarioTitle } from "./scenario_card";

const refreshMs = 3000;
const firstShown = 6;
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** The sessions, newest first, without abandoned branches; the nodes that did not list theirs; and a way to ask again. */
export function useSessions(): { sessions: Session[]; unreachable: string[]; reread: () => void } {
  const [pages, setPages] = useState<ListSessionsResponse[]>([]);
  const read = () =>
    void allPages((pageToken) => call("listSessions", { pageToken, pageSize: 1000 })).then(setPages, () => undefined);
  useEffect(() => {
    read();
    const timer = setInterval(() => document.hidden || read(), refreshMs);
    return () => clearInterval(timer);
  }, []);
  return {
    sessions: pages.flatMap((page) => page.sessions.filter(({ branchOf }) => !branchOf)).reverse(),
    unreachable: [...new Set(pages.flatMap((page) => page.unreachable))],
    reread: read,
  };
}

interface Props {
  heading: string;
  sessions: Session[];
  scenarios: Scenario[];
  onChange: () => void;
}

export function SessionList({ heading, sessions, scenarios, onChange }: Props) {
  const [all, setAll] = useState(false);
  const [doomed, setDoomed] = useState<Session>();
  if (sessions.length === 0) return null;
  const row = (session: Session) => {
    const scenario = scenarios.find(({ name }) => name === session.scenario);
    const ended = session.state === Session_State.ENDED;
    return (
      <li key={session.id}>
        <div>
          <strong>{scenario ? scenarioTitle(scenario) : session.scenario}</strong>
          <small>
            {session.createTime && dates.format(timestampDate(session.createTime))} · {clockTime(session.time)}{" "}
            simulated
            {!ended && ` · ${session.participants.join(", ") || "nobody present"}`}
            {session.setAside && ` · set aside: ${session.setAside}`}
          </small>
        </div>
        {ended && (
          <SessionFileLink session={session.id} file="debrief">
            Debrief
          </SessionFileLink>
        )}
        <a class="button" href={sessionAddress({ session: session.id, role: "", body: "" })}>
          {ended ? "Replay" : "Join"}
        </a>
        <IconButton icon={Trash2} label="Delete" onClick={() => setDoomed(session)} />
      </li>
    );
  };
  return (
    <section aria-label={heading}>
      <h2>{heading}</h2>
      <ul class="sessions">{sessions.slice(0, all ? undefined : firstShown).map(row)}</ul>
      {!all && sessions.length > firstShown && (
        <button class="quiet" onClick={() => setAll(true)}>
          Show all {sessions.length}
        </button>
      )}
      {doomed && (
        <Confirmation
          heading="Delete this session?"
          verb="Delete it"
          onClose={() => setDoomed(undefined)}
          onConfirm={() => void call("deleteSession", { sessionId: doomed.id }).then(onChange, reportAs("Not deleted"))}
        >
          Its record, its replay and its debrief are erased for good.
        </Confirmation>
      )}
    </section>
  );
}
