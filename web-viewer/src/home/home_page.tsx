import { useEffect, useState } from "preact/hooks";
import { Session_State } from "#proto/simulator";
import type { Scenario } from "#proto/station";
import { call } from "../protocol/call";
import { keepServerToken, serverToken } from "../protocol/tokens";
import { editorAddress } from "../routes";
import { Brand } from "../widgets/brand";
import { ThemeButton } from "../widgets/buttons";
import { Interlude } from "../widgets/interlude";
import { usePageTitle } from "../widgets/page_title";
import { OwnModelCard } from "./own_model_card";
import { ScenarioCard } from "./scenario_card";
import { SessionList, useSessions } from "./session_list";

export function HomePage() {
  const [scenarios, setScenarios] = useState<Scenario[]>();
  const [failure, setFailure] = useState<unknown>();
  const { sessions, unreachable, reread } = useSessions();
  usePageTitle("Exercises");
  useEffect(() => void call("listScenarios", {}).then((list) => setScenarios(list.scenarios), setFailure), []);
  if (!scenarios) return <Interlude heading="Loading the exercises" failure={failure} />;
  const list = (heading: string, wanted: Session_State) => (
    <SessionList
      heading={heading}
      sessions={sessions.filter(({ state }) => state === wanted)}
      scenarios={scenarios}
      onChange={reread}
    />
  );
  return (
    <div class="home">
      <header class="bar">
        <Brand />
        <span class="spring" />
        <a class="button quiet" href={editorAddress()}>
          Model editor
        </a>
        {serverToken.value && (
          <button class="quiet" onClick={() => keepServerToken("")}>
            Sign out
          </button>
        )}
        <ThemeButton />
      </header>
      <main>
        <h1>Maintenance training on a live plant</h1>
        <p class="lead">Practise alone, or start a class and send each trainee a link.</p>
        {unreachable.map((node) => (
          <p key={node} role="status">
            The server {node} is not answering, so its sessions are not listed.
          </p>
        ))}
        {list("Running now", Session_State.RUNNING)}
        <h2>Exercises</h2>
        <div class="cards">
          {scenarios.map((scenario) => (
            <ScenarioCard key={scenario.name} scenario={scenario} />
          ))}
          <OwnModelCard />
        </div>
        {list("Past sessions", Session_State.ENDED)}
      </main>
      <footer>
        <a href="licences.txt">Licences</a>
      </footer>
    </div>
  );
}
