import { CircleCheck, CircleX, Target, TriangleAlert } from "lucide-preact";
import { processPhrase } from "../plant/paraphrase";
import { capital, title } from "../plant/words";
import { useVisit } from "./context";

function Progress() {
  const { goals, verdict } = useVisit().world.situation.value;
  const next = goals.find(({ met }) => !met);
  if (verdict) {
    return (
      <p class="aim" data-tone={verdict.passed ? "good" : "danger"}>
        {verdict.passed ? <CircleCheck /> : <CircleX />}
        <strong>{verdict.passed ? "Passed" : "Failed"}</strong>
        <span>{capital(verdict.reason)}</span>
      </p>
    );
  }
  if (goals.length === 0) return null;
  return (
    <p class="aim" data-tone={next ? "plain" : "good"}>
      {next ? <Target /> : <CircleCheck />}
      <strong>
        {!next ? "All goals met" : goals.length > 1 ? `Step ${goals.indexOf(next) + 1} of ${goals.length}` : "Goal"}
      </strong>
      {next && <span title={next.doc}>{next.doc || title(next.name)}</span>}
    </p>
  );
}

/** What must be in sight whichever panel is open: the next goal, and the hazards in force. */
export function StatusLine() {
  const { world, panel } = useVisit();
  const [first, ...others] = world.situation.value.processes.filter(({ hazard }) => hazard);
  return (
    <>
      <div class="spring" role="status">
        <Progress />
      </div>
      <div role="alert">
        {first && (
          <button class="alarm" onClick={() => (panel.value = "task")}>
            <TriangleAlert />
            <span>{processPhrase(first.name, first.participants, world.plant)}</span>
            {others.length > 0 && `+${others.length}`}
          </button>
        )}
      </div>
    </>
  );
}
