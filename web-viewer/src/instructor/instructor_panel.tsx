import { Image, Presentation, Square } from "lucide-preact";
import { useState } from "preact/hooks";
import { SessionFileLink } from "../access/server_files";
import { call } from "../protocol/call";
import { reportAs } from "../session/notices";
import { useVisit } from "../station/context";
import { Confirmation } from "../widgets/dialog";
import { submitted } from "../widgets/form";
import { Section } from "../widgets/section";
import { Faults } from "./faults";
import { People } from "./people";
import { Snapshots } from "./snapshots";

function SessionTools() {
  const { live, terms, session, isNow, present } = useVisit();
  const [ending, setEnding] = useState(false);
  const run = submitted(async (field, form) => {
    if (await live?.run(field("statements"))) form.reset();
  });
  return (
    <Section heading="Session">
      <form class="row" onSubmit={run}>
        <input
          name="statements"
          class="spring"
          aria-label="Statements"
          placeholder="Any statements"
          required
          autocomplete="off"
          autocapitalize="off"
        />
        <button disabled={!isNow}>Do it</button>
      </form>
      <div class="row wrap">
        {present.plant.does("demonstrate") && (
          <button disabled={!isNow} title="Runs the scenario's own script" onClick={() => live?.demonstrate()}>
            <Presentation /> Demonstrate
          </button>
        )}
        <SessionFileLink session={session.id} file="schematic.svg">
          <Image /> SVG
        </SessionFileLink>
        {terms.stored && (
          <button onClick={() => setEnding(true)}>
            <Square /> End
          </button>
        )}
      </div>
      {ending && (
        <Confirmation
          heading="End this session?"
          verb="End it"
          onClose={() => setEnding(false)}
          onConfirm={() => void call("endSession", { sessionId: session.id }).catch(reportAs("Not ended"))}
        >
          It ends for everybody, and cannot go on afterwards. Its replay and its debrief are kept.
        </Confirmation>
      )}
    </Section>
  );
}

export function InstructorPanel() {
  const { stored } = useVisit().terms;
  return (
    <>
      {stored && <People />}
      <Faults />
      {stored && <Snapshots />}
      <SessionTools />
    </>
  );
}
