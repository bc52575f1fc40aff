import { Play, ShieldCheck, TriangleAlert } from "lucide-preact";
import type { Happening, WhatIfAnswer, WhatIfAnswer_Alternative as Alternative } from "#proto/answer";
import { isHazardStart } from "../plant/events";
import { eventPhrase } from "../plant/paraphrase";
import { showValue, span, unitSymbol } from "../plant/quantities";
import { capital, complaint } from "../plant/words";
import { Chart } from "../records/chart";
import { useVisit } from "../station/context";
import { Prose } from "../widgets/prose";

const mostListed = 8;
const routine = ["action", "done", "jump", "zeno"];

const isHazard = ({ event }: Happening) => event !== undefined && isHazardStart(event);

function Happenings({ heading, all, from }: { heading: string; all: Happening[]; from: number }) {
  const { plant } = useVisit().present;
  const telling = all.filter(({ event }) => event && !routine.includes(event.kind));
  const kept = new Set([...telling.filter(isHazard), ...telling].slice(0, mostListed));
  if (kept.size === 0) return null;
  return (
    <>
      <h3>{heading}</h3>
      <ul class="happenings">
        {telling
          .filter((one) => kept.has(one))
          .map(
            (one) =>
              one.event && (
                <li data-tone={isHazard(one) ? "danger" : "plain"}>
                  <small>+{span(one.event.time - from)}</small>
                  {isHazard(one) && <TriangleAlert />}
                  {eventPhrase(one.event, plant)}
                </li>
              ),
          )}
      </ul>
    </>
  );
}

function Future({ alternative, answer, from }: { alternative: Alternative; answer: WhatIfAnswer; from: number }) {
  const visit = useVisit();
  const { plant } = visit.present;
  const { statements, events, averted, differences, traces, reached } = alternative;
  const trouble = alternative.failure ?? alternative.stopped;
  const hazardous = events.some(isHazard);
  const doIt = () => {
    visit.trying.value = false;
    visit.inquiry.clear();
    visit.perform(statements);
  };
  return (
    <>
      <div class="prospect" data-tone={trouble || hazardous ? "danger" : "good"}>
        {trouble || hazardous ? <TriangleAlert /> : <ShieldCheck />}
        <p>
          {trouble ? (
            <Prose text={complaint(trouble)} />
          ) : hazardous ? (
            "That leads to a hazard."
          ) : (
            `No new hazard that you could see within ${span(reached - from)}.`
          )}
        </p>
        <button disabled={!visit.isNow} onClick={doIt}>
          <Play /> Do it
        </button>
      </div>
      {traces.length > 0 && (
        <p class="legend">
          <span data-line="solid">If you do it</span>
          <span data-line="dashed">If you do nothing</span>
        </p>
      )}
      {traces.map((trace) => {
        const { type } = plant.variables.get(trace.path) ?? {};
        const name = capital(plant.name(trace.path));
        return (
          <figure key={trace.path} class="future">
            <figcaption>
              {name} <small>{unitSymbol(type)}</small>
            </figcaption>
            <Chart
              label={`${name}, with and without it`}
              type={type}
              line={trace}
              otherwise={answer.traces.find(({ path }) => path === trace.path)}
              from={from}
              to={Math.max(reached, from + 1)}
              timed
            />
          </figure>
        );
      })}
      <Happenings heading="Only if you do it" all={events} from={from} />
      <Happenings heading="Only if you do nothing" all={averted} from={from} />
      {differences.length > 0 && (
        <table class="differences">
          <thead>
            <tr>
              <th>After {span(reached - from)}</th>
              <th>With</th>
              <th>Without</th>
            </tr>
          </thead>
          <tbody>
            {differences.slice(0, mostListed).map(({ path, value, otherwise }) => {
              const { type } = plant.variables.get(path) ?? {};
              return (
                <tr>
                  <td>{capital(plant.name(path))}</td>
                  <td>{showValue(value, type)}</td>
                  <td>{showValue(otherwise, type)}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      )}
    </>
  );
}

/** The answer to a what-if: the future with the statements, laid over the one without. */
export function Futures({ answer, from }: { answer: WhatIfAnswer; from: number }) {
  return (
    <>
      {answer.alternatives.map((alternative) => (
        <Future alternative={alternative} answer={answer} from={from} />
      ))}
    </>
  );
}
