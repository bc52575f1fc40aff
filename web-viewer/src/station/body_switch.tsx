import { capital } from "../plant/words";
import { reportAs } from "../session/notices";
import { useVisit } from "./context";

/** Lets one who practises alone do a job that takes several people. */
export function BodySwitch() {
  const {
    live,
    present: { plant },
    terms,
    instructs,
  } = useVisit();
  const bodies = plant.role?.bodies ?? [];
  if (!live || !terms.alone || instructs || bodies.length < 2) return null;
  const { link } = live;
  return (
    <div class="bodies" role="group" aria-label="Act as">
      <small>Act as</small>
      {bodies.map((body) => (
        <button
          key={body}
          aria-pressed={link.participant.value?.body === body}
          onClick={() => void link.takeBody(body).catch(reportAs("You did not change over"))}
        >
          {capital(plant.name(body))}
        </button>
      ))}
    </div>
  );
}
