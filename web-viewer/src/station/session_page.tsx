import { useEffect, useState } from "preact/hooks";
import { Session_State, type Session } from "#proto/simulator";
import { Clock_Mode } from "#proto/world";
import { call } from "../protocol/call";
import { seatAt, type Place } from "../session/seat";
import { Visit } from "../session/visit";
import { Interlude } from "../widgets/interlude";
import { usePageTitle } from "../widgets/page_title";
import { JoinForm } from "./join_form";
import { Station } from "./station";

function Visiting({ visit, onEnded }: { visit: Visit; onEnded: () => void }) {
  const link = visit.live?.link;
  const failure = link?.state.value === "ended" ? link.failure : undefined;
  const sessionEnded = failure?.reason === "SESSION_ENDED";
  usePageTitle(visit.present.plant.title);
  useEffect(() => void (sessionEnded && onEnded()), [sessionEnded]);
  // Nobody else will stop the clock of one who practises alone, and its record would grow for ever.
  useEffect(() => {
    if (!link || !visit.terms.alone) return;
    const request = { sessionId: visit.session.id, clock: { mode: Clock_Mode.PAUSED } };
    const freeze = () => void call("setClock", request, { keepalive: true }).catch(() => undefined);
    addEventListener("pagehide", freeze);
    return () => {
      removeEventListener("pagehide", freeze);
      freeze();
    };
  }, [visit]);
  return failure && !sessionEnded ? <Interlude heading="" failure={failure} /> : <Station visit={visit} />;
}

/** Takes the user into a session: by asking for a name, or into its replay if it has ended. */
export function SessionPage({ place, alone }: { place: Place; alone: boolean }) {
  const [attempt, setAttempt] = useState(0);
  const [stage, setStage] = useState<{ unseated?: Session; visit?: Visit; failure?: unknown }>({});
  const again = () => setAttempt(attempt + 1);

  useEffect(() => {
    let left = false;
    const enter = async (): Promise<typeof stage> => {
      const session = await call("getSession", { sessionId: place.session });
      const seat = seatAt(place);
      if (!seat && session.state === Session_State.RUNNING) return { unseated: session };
      return { visit: await Visit.begin(session, place, seat ?? { name: "" }, { stored: true, alone }) };
    };
    const entered = enter().catch((failure: unknown): typeof stage => ({ failure }));
    setStage({});
    void entered.then((next) => left || setStage(next));
    return () => {
      left = true;
      void entered.then(({ visit }) => visit?.end());
    };
  }, [attempt]);

  if (stage.visit) return <Visiting visit={stage.visit} onEnded={again} />;
  if (stage.unseated) return <JoinForm session={stage.unseated} place={place} onSeated={again} />;
  return <Interlude heading="Opening the session" failure={stage.failure} />;
}
