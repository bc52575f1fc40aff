import { SendHorizontal } from "lucide-preact";
import type { Answer } from "#proto/answer";
import { clockTime } from "../plant/quantities";
import type { Exchange } from "../session/inquiry";
import { useVisit } from "../station/context";
import { IconButton } from "../widgets/buttons";
import { submitted } from "../widgets/form";
import { Busy } from "../widgets/interlude";
import { Prose } from "../widgets/prose";
import { CauseTree } from "./cause_tree";
import { Futures } from "./futures";
import { verifyHeading } from "./properties";
import { Hint } from "./tutor";
import { Verification } from "./verification";

const readyMade = [
  { question: "state", heading: "How does the plant stand?" },
  { question: "next", heading: "What happens next?" },
  { question: "diagnose", heading: "What could be wrong?" },
];

function Reply({ exchange, answer }: { exchange: Exchange; answer: Answer }) {
  const visit = useVisit();
  const { heading, question } = exchange;
  const { kind } = answer;
  if (kind.case === "verify") return <Verification exchange={exchange} answer={kind.value} />;
  if (kind.case === "whatIf") return <Futures answer={kind.value} from={answer.time} />;
  if (kind.case === "hint") return <Hint hint={kind.value} time={answer.time} />;
  if (kind.case !== "why" || !kind.value.effect)
    return (
      <pre class="reply">
        <Prose text={answer.text} />
      </pre>
    );
  return (
    <>
      <CauseTree effect={kind.value.effect} />
      {!kind.value.complete && question.case === "why" && !question.value.inFull && (
        <button
          onClick={() =>
            visit.ask(heading, { case: "why", value: { ...question.value, inFull: true } } as typeof question)
          }
        >
          Go further back
        </button>
      )}
    </>
  );
}

export function AskPanel() {
  const visit = useVisit();
  const exchange = visit.inquiry.exchange.value;
  const ask = (heading: string, question: string) => visit.ask(heading, { case: "question", value: question });
  const asks = visit.present.plant.role?.asks ?? [];
  return (
    <>
      <div class="section">
        <form class="row" onSubmit={submitted((field) => ask(field("question"), field("question")))}>
          <input
            name="question"
            class="spring"
            aria-label="Question"
            placeholder={`Type: ${asks.slice(0, 4).join(", ")}…`}
            required
            autocomplete="off"
            autocapitalize="off"
          />
          <IconButton type="submit" icon={SendHorizontal} label="Ask it" />
        </form>
        {!exchange && (
          <>
            {readyMade
              .filter(({ question }) => visit.asks(question))
              .map(({ question, heading }) => (
                <button key={question} onClick={() => ask(heading, question)}>
                  {heading}
                </button>
              ))}
            {visit.asks("verify") && visit.present.situation.value.properties.length > 0 && (
              <button onClick={() => ask(verifyHeading, "verify")}>{verifyHeading}</button>
            )}
            {visit.asks("why") && (
              <p class="empty">
                Every value, state, hazard and event has a question mark beside it. Press one to learn why.
              </p>
            )}
            {visit.asks("what if") && (
              <p class="empty">Press “What if” above the plant to try an action safely, and see both futures.</p>
            )}
          </>
        )}
      </div>
      <div aria-live="polite">
        {exchange && (
          <section key={exchange} class="section answer" aria-label="Answer">
            <header>
              <h2>{exchange.heading}</h2>
              <button class="quiet" onClick={() => visit.inquiry.clear()}>
                Clear
              </button>
            </header>
            {exchange.failure ? (
              <p class="failure">
                <Prose text={exchange.failure} />
              </p>
            ) : exchange.answer ? (
              <>
                <Reply exchange={exchange} answer={exchange.answer} />
                <small>Asked at {clockTime(exchange.answer.time)}</small>
              </>
            ) : (
              <Busy>Working it out</Busy>
            )}
          </section>
        )}
      </div>
    </>
  );
}
