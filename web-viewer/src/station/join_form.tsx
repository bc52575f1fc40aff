import { useEffect, useState } from "preact/hooks";
import type { Session } from "#proto/simulator";
import { placesIn, roleTitle } from "../plant/places";
import { Plant } from "../plant/plant";
import { call } from "../protocol/call";
import { sessionAddress } from "../routes";
import { keepSeat, keepUsualName, usualName, type Place } from "../session/seat";
import { Brand } from "../widgets/brand";
import { submitted } from "../widgets/form";
import { Interlude } from "../widgets/interlude";
import { Prose } from "../widgets/prose";

export function JoinForm({ session, place, onSeated }: { session: Session; place: Place; onSeated: () => void }) {
  const [plant, setPlant] = useState<Plant>();
  const [failure, setFailure] = useState<unknown>();
  useEffect(
    () =>
      void call("describe", { sessionId: session.id, brief: true }).then((all) => setPlant(new Plant(all)), setFailure),
    [],
  );
  if (!plant) return <Interlude heading="Opening the session" failure={failure} />;

  const places = placesIn(plant);
  const join = submitted((field) => {
    const chosen = place.role ? place : { ...place, ...places[Number(field("place"))] };
    keepUsualName(field("name"));
    keepSeat(chosen, { name: field("name") });
    if (place.role) onSeated();
    else location.replace(sessionAddress(chosen));
  });
  return (
    <main class="interlude">
      <form class="card" onSubmit={join}>
        <Brand />
        <h1>{plant.title}</h1>
        <p>
          <Prose text={plant.scenario?.doc ?? ""} />
        </p>
        <label class="field">
          Your name
          <input
            name="name"
            required
            pattern=".*\S.*"
            maxLength={33}
            defaultValue={usualName()}
            autofocus
            autocomplete="name"
          />
        </label>
        {!place.role && (
          <label class="field">
            Your role
            <select name="place">
              {places.map((one, index) => (
                <option value={index}>{roleTitle(one, plant)}</option>
              ))}
            </select>
          </label>
        )}
        <button class="primary">{place.role ? `Join as ${roleTitle(place, plant)}` : "Join"}</button>
      </form>
    </main>
  );
}
