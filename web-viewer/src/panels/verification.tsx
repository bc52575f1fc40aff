import { BadgeCheck, CircleHelp, Download, Play, ShieldX } from "lucide-preact";
import { useState } from "preact/hooks";
import {
  VerifyAnswer_Mishap_Kind,
  VerifyAnswer_Result,
  type Counterexample,
  type VerifyAnswer,
  type VerifyAnswer_Report,
} from "#proto/answer";
import type { Property } from "#proto/world";
import { faultsOf } from "../plant/faults";
import { span } from "../plant/quantities";
import { complaint, title } from "../plant/words";
import type { Exchange } from "../session/inquiry";
import { replayCounterexample } from "../session/launch";
import { reportAs } from "../session/notices";
import { useVisit } from "../station/context";
import { saveFile } from "../widgets/files";
import { Prose } from "../widgets/prose";
import { CauseTree } from "./cause_tree";
import { marginPhrase } from "./properties";

const ends = [60, 600, 3600];
const mostLetters = 40;

const mishaps: Partial<Record<VerifyAnswer_Mishap_Kind, string>> = {
  [VerifyAnswer_Mishap_Kind.SCRIPT_FAILED]: "the script failed",
  [VerifyAnswer_Mishap_Kind.WORLD_STOPPED]: "the simulation stopped",
};

const runs = (count: number) => `${count} run${count === 1 ? "" : "s"}`;

function Example({ example, property }: { example: Counterexample; property: Property }) {
  const { session, instructs, terms } = useVisit();
  const [starting, setStarting] = useState(false);
  const replay = () => {
    setStarting(true);
    replayCounterexample(session.id, example, property.time)
      .catch(reportAs("The replay did not start"))
      .finally(() => setStarting(false));
  };
  const short = (value = "") => (value.length > mostLetters ? `${value.slice(0, mostLetters)}…` : value);
  const lines = [...example.found.map((name) => `${name} = ${short(example.settings[name])}`), example.script];
  const recipe = lines.join("\n").trim();
  return (
    <>
      {recipe && <pre class="recipe">{recipe}</pre>}
      {instructs && (
        <div class="row">
          {terms.stored && (
            <button class="primary" disabled={starting} title="In a new session. This one stays." onClick={replay}>
              <Play /> Replay it
            </button>
          )}
          <button onClick={() => saveFile("counterexample.isq", "text/plain", example.file)}>
            <Download /> Save the script
          </button>
        </div>
      )}
      {example.why.map((cause) => (
        <CauseTree effect={cause} />
      ))}
    </>
  );
}

function finding({ result, property }: VerifyAnswer_Report, { runs: count, until }: VerifyAnswer) {
  if (result === VerifyAnswer_Result.PROVED) {
    const words = `Proved for every run, ${until === undefined ? "however long" : `up to ${span(until)}`}`;
    return { Icon: BadgeCheck, tone: "good", words };
  }
  if (result === VerifyAnswer_Result.VIOLATED)
    return { Icon: ShieldX, tone: "danger", words: `Can be violated, after ${span(property?.time ?? 0)}` };
  const words = result === VerifyAnswer_Result.HELD ? `Held in ${runs(count)}, which is no proof` : "Undecided";
  return { Icon: CircleHelp, tone: "warning", words };
}

function Report({ report, answer }: { report: VerifyAnswer_Report; answer: VerifyAnswer }) {
  const { property, counterexample, closest, openRuns, noProof, safeBefore } = report;
  if (!property) return null;
  const { Icon, tone, words } = finding(report, answer);
  const notes = [
    !counterexample && marginPhrase(property) && `Least ${marginPhrase(property)}${closest && `, with ${closest}`}.`,
    openRuns > 0 && !counterexample && `At the end of ${runs(openRuns)} it was still waiting for something.`,
    noProof && !counterexample && `No proof: ${noProof}.`,
    safeBefore > 0 && !counterexample && `No run violates it before ${span(safeBefore)}.`,
  ];
  return (
    <>
      <ul class="properties">
        <li data-tone={tone}>
          <Icon />
          <span>
            {/^\w+$/.test(property.name) ? title(property.name) : <code>{property.name}</code>}
            <small>{words}</small>
            {notes.map(
              (note) =>
                note && (
                  <small>
                    <Prose text={note} />
                  </small>
                ),
            )}
          </span>
        </li>
      </ul>
      {counterexample && <Example example={counterexample} property={property} />}
    </>
  );
}

/** What `verify` has found, and the ways to look further. */
export function Verification({ exchange, answer }: { exchange: Exchange; answer: VerifyAnswer }) {
  const visit = useVisit();
  const { heading, question } = exchange;
  const again = (clause: string, fields: { until?: number; faults?: string[] }) => {
    if (question.case === "question") visit.ask(heading, { case: "question", value: `${question.value} ${clause}` });
    if (question.case === "verify") {
      visit.ask(heading, { case: "verify", value: { ...question.value, ...fields } } as typeof question);
    }
  };
  const hasFaults =
    question.case === "verify" ? question.value.faults?.length : /with faults/.test(JSON.stringify(question.value));
  const isSafe = answer.reports.some(({ result }) => result !== VerifyAnswer_Result.VIOLATED);
  return (
    <>
      {answer.reports.map((report) => (
        <Report report={report} answer={answer} />
      ))}
      {answer.mishaps.map(({ kind, runs: count, message }) => (
        <p class="empty">
          {runs(count)} ended early, as {mishaps[kind] ?? "they took too long"}. <Prose text={complaint(message)} />
        </p>
      ))}
      {!answer.complete && <p class="empty">The time ran out before all was tried.</p>}
      {answer.needsEnd && (
        <div class="row">
          Search the first
          {ends.map((until) => (
            <button onClick={() => again(`for ${until} s`, { until })}>{span(until)}</button>
          ))}
        </div>
      )}
      {isSafe && !hasFaults && !answer.needsEnd && visit.instructs && faultsOf(visit.present.plant).length > 0 && (
        <button onClick={() => again("with faults", { faults: ["all"] })}>Try faults too</button>
      )}
    </>
  );
}
