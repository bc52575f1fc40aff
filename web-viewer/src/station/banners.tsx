import { FlaskConical, History, OctagonX, Pause, Rewind, WifiOff } from "lucide-preact";
import { clockTime, span } from "../plant/quantities";
import { complaint } from "../plant/words";
import { Prose } from "../widgets/prose";
import { useVisit } from "./context";

const horizons = [10, 30, 120, 600, 3600, 6 * 3600, 24 * 3600];

/** Says so whenever the picture is not simply the plant as it runs now. */
export function Banners() {
  const visit = useVisit();
  const { live, replay, horizon } = visit;
  const offline = live?.link.state.value === "reconnecting";
  const frozen =
    visit.isNow && !offline && !live?.running.value && !live?.stopped.value && !visit.present.situation.value.verdict;
  return (
    <div class="banners" role="status">
      {offline && (
        <p class="banner" data-tone="warning">
          <WifiOff /> The connection is lost. Reconnecting…
        </p>
      )}
      {live?.stopped.value && (
        <p class="banner" data-tone="danger">
          <OctagonX />
          <span>
            The simulation has stopped. <Prose text={complaint(live.stopped.value)} />
          </span>
        </p>
      )}
      {live && !visit.isNow && (
        <p class="banner">
          <History /> You are looking at {clockTime(replay.time.value ?? 0)}.
          {(visit.instructs || visit.terms.alone) && (
            <button
              title="Takes the session back for everybody, and keeps the present as a branch"
              onClick={() => void visit.rewind({ case: "time", value: replay.time.peek() ?? 0 })}
            >
              <Rewind /> Rewind to here
            </button>
          )}
          <button onClick={() => replay.leave()}>Back to now</button>
        </p>
      )}
      {visit.isNow && visit.trying.value && (
        <label class="banner" data-tone="trial">
          <FlaskConical /> What you do now is only tried on a copy, for the next
          <select
            aria-label="How far to look"
            value={horizon.value}
            onChange={(event) => (horizon.value = Number(event.currentTarget.value))}
          >
            {horizons.map((seconds) => (
              <option value={seconds}>{span(seconds)}</option>
            ))}
          </select>
        </label>
      )}
      {frozen && !visit.instructs && !visit.terms.alone && (
        <p class="banner">
          <Pause /> The instructor has frozen the plant.
        </p>
      )}
    </div>
  );
}
