import { Code } from "lucide-preact";
import type { Scenario } from "#proto/station";
import { ServerPicture } from "../access/server_files";
import { title } from "../plant/words";
import { editorAddress, scenarioPictureAddress } from "../routes";
import { Prose } from "../widgets/prose";
import { LaunchButtons } from "./launch_buttons";

export const scenarioTitle = (scenario: Scenario) =>
  /\s/.test(scenario.title) ? scenario.title : title(scenario.title || scenario.name);

export function ScenarioCard({ scenario }: { scenario: Scenario }) {
  const heading = scenarioTitle(scenario);
  return (
    <article class="card" aria-label={heading} data-scenario={scenario.name}>
      <ServerPicture address={scenarioPictureAddress(scenario.name)} />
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
