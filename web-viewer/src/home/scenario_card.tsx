import { Code } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Scenario } from "#proto/station";
import { title } from "../plant/words";
import { editorAddress, scenarioPictureAddress } from "../routes";
import { Prose } from "../widgets/prose";
import { LaunchButtons } from "./launch_buttons";

export const scenarioTitle = (scenario: Scenario) =>
  /\s/.test(scenario.title) ? scenario.title : title(scenario.title || scenario.name);

export function ScenarioCard({ scenario }: { scenario: Scenario }) {
  const [pictured, setPictured] = useState(true);
  const heading = scenarioTitle(scenario);
  return (
    <article class="card" aria-label={heading} data-scenario={scenario.name}>
      {pictured && <img src={scenarioPictureAddress(scenario.name)} alt="" onError={() => setPictured(false)} />}
      <h3>{heading}</h3>
      <p>
        <Prose text={scenario.doc} />
      </p>
      <div class="row">
        <LaunchButtons model={{ case: "scenario", value: scenario.name }} />
        <span class="spring" />
        <a class="button icon" href={editorAddress(scenario.name)} aria-label="Edit a copy" title="Edit a copy">
          <Code />
        </a>
      </div>
    </article>
  );
}
