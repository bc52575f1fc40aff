import { Lightbulb, TriangleAlert } from "lucide-preact";
import type { HintAnswer } from "#proto/answer";
import { processPhrase } from "../plant/paraphrase";
import { clockTime } from "../plant/quantities";
import { capital } from "../plant/words";
import { useVisit } from "../station/context";
import { Busy } from "../widgets/interlude";
import { Prose } from "../widgets/prose";
import { Section } from "../widgets/section";
import { CauseTree } from "./cause_tree";

export function Hint({ hint, time }: { hint: HintAnswer; time: number }) {
  const visit = useVisit();
  const { plant } = visit.present;
  const step = hint.statement.replace(/^as \S+ \{/, "");
  const part = step
    .split(/[\s,(){}]+/)
    .map((word) => plant.partOf(word)?.path)
    .find(Boolean);
  return (
    <>
      <div class="hint">
        <Lightbulb />
        <div>
          <p>
            <Prose text={capital(hint.advice)} />
          </p>
          <small>Asked at {clockTime(time)}</small>
        </div>
        {part && <button onClick={() => visit.select(part)}>Show me</button>}
      </div>
      {hint.hazards.toReversed().map(({ process, active, doc, cause }, index) => (
        <details class="lesson" open={index === 0}>
          <summary>
            <TriangleAlert />
            <span>
              {process && processPhrase(process.name, process.participants, plant)}{" "}
              <small>
                {active ? "since" : "at"} {clockTime(process?.since ?? 0)}
              </small>
            </span>
          </summary>
          {cause ? <CauseTree effect={cause} /> : <Prose text={doc} />}
        </details>
      ))}
    </>
  );
}

export function Tutor() {
  const { tutor, isNow } = useVisit();
  const exchange = tutor.exchange.value;
  const { answer, failure } = exchange ?? {};
  const ask = (
    <button disabled={!isNow} onClick={() => void tutor.ask("Hint", { case: "hint", value: {} })}>
      <Lightbulb /> Give me a hint
    </button>
  );
  return (
    <Section heading="Tutor" aside={ask}>
      <div class="stack" aria-live="polite">
        {exchange && !answer && !failure && <Busy>Looking for a safe next step</Busy>}
        {failure && <p class="failure">{failure}</p>}
        {answer?.kind.case === "hint" && <Hint hint={answer.kind.value} time={answer.time} />}
      </div>
    </Section>
  );
}
