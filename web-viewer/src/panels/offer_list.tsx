import { FlaskConical, Play, SlidersHorizontal } from "lucide-preact";
import { useState } from "preact/hooks";
import { callStatement, isComplete, openParameters, type Offer } from "../plant/offers";
import { phrase } from "../plant/paraphrase";
import { capital } from "../plant/words";
import { useVisit } from "../station/context";
import { IconButton } from "../widgets/buttons";
import { submitted } from "../widgets/form";
import { ArgumentField, argumentsIn } from "./argument_field";

const mostSpelledOut = 4;

/** An offer that lacks only one of a few ports becomes an offer for each. */
function spelledOut(offer: Offer): Offer[] {
  const [name = "", choices = []] = [...(offer.choices ?? [])][0] ?? [];
  if (offer.given.has(name) || choices.length === 0 || choices.length > mostSpelledOut) return [offer];
  const each = choices.map((choice) => ({ ...offer, given: new Map([...offer.given, [name, choice]]) }));
  return each.every(isComplete) ? each : [offer];
}

function OfferItem({ offer }: { offer: Offer }) {
  const visit = useVisit();
  const [asking, setAsking] = useState(false);
  const words = capital(phrase(offer.action, offer.given, visit.world.plant));
  const open = openParameters(offer);
  const start = submitted((field) => {
    visit.perform(callStatement({ ...offer, given: new Map([...offer.given, ...argumentsIn(field, open)]) }));
    setAsking(false);
  });
  return (
    <li>
      <div class="offer">
        <button
          title={offer.action.doc}
          disabled={!visit.isNow}
          onClick={() => (isComplete(offer) ? visit.perform(callStatement(offer)) : setAsking(!asking))}
        >
          <Play /> {words}
        </button>
        {open.length > 0 && isComplete(offer) && (
          <IconButton
            icon={SlidersHorizontal}
            label={`Options: ${words}`}
            aria-expanded={asking}
            disabled={!visit.isNow}
            onClick={() => setAsking(!asking)}
          />
        )}
        {isComplete(offer) && visit.asks("what if") && (
          <IconButton
            icon={FlaskConical}
            label={`What if: ${words}`}
            disabled={!visit.isNow}
            onClick={() => visit.whatIf(callStatement(offer))}
          />
        )}
      </div>
      {asking && (
        <form class="inset" onSubmit={start}>
          {open.map((parameter) => (
            <ArgumentField parameter={parameter} choices={offer.choices?.get(parameter.name)} />
          ))}
          <button class="primary">Start</button>
        </form>
      )}
    </li>
  );
}

export function OfferList({ offers }: { offers: Offer[] }) {
  return (
    <ul class="offers">
      {offers.flatMap(spelledOut).map((offer) => (
        <OfferItem key={callStatement(offer)} offer={offer} />
      ))}
    </ul>
  );
}
