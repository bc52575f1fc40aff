import { Hourglass, ShieldCheck, ShieldX } from "lucide-preact";
import { Property_State, type Property } from "#proto/world";
import { clockTime, figures } from "../plant/quantities";
import { title } from "../plant/words";
import { useVisit } from "../station/context";
import { Prose } from "../widgets/prose";
import { Section } from "../widgets/section";
import { Why } from "./why";

export const verifyHeading = "Can a property be violated?";

export function marginPhrase({ margin, unit, shownMargin }: Property): string {
  if (margin === undefined) return "";
  const shown = margin / (unit?.factor || 1);
  const isLegible = unit && (shown === 0 || Math.abs(shown) >= 0.01);
  return `margin ${isLegible ? `${figures(shown)} ${unit.symbol}`.trimEnd() : shownMargin}`;
}

function standing({ state, time }: Property) {
  if (state === Property_State.VIOLATED)
    return { Icon: ShieldX, tone: "danger", words: `Violated at ${clockTime(time)}` };
  if (state === Property_State.OPEN) return { Icon: Hourglass, tone: "warning", words: "Waiting" };
  return { Icon: ShieldCheck, tone: "good", words: state === Property_State.MET ? "Met" : "Holds so far" };
}

/** How the scenario's properties stand in this run. */
export function Properties() {
  const visit = useVisit();
  const { properties } = visit.world.situation.value;
  if (properties.length === 0) return null;
  const verify = visit.asks("verify") && (
    <button class="quiet" onClick={() => visit.ask(verifyHeading, { case: "verify", value: {} })}>
      Verify
    </button>
  );
  return (
    <Section heading="Properties" aside={verify}>
      <ul class="properties">
        {properties.map((property) => {
          const { Icon, tone, words } = standing(property);
          return (
            <li key={property.name} data-tone={tone}>
              <Icon />
              <span>
                {title(property.name)}
                <small>{[words, marginPhrase(property)].filter(Boolean).join(", ")}</small>
                {tone === "danger" && property.doc && (
                  <small>
                    <Prose text={property.doc} />
                  </small>
                )}
              </span>
              {tone === "danger" && (
                <Why question={`Why was “${title(property.name)}” violated?`} subject={property.name} />
              )}
            </li>
          );
        })}
      </ul>
    </Section>
  );
}
