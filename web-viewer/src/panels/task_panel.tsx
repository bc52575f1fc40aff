import { Circle, CircleCheck, CircleDot, CircleX, RotateCcw, ShieldCheck, TriangleAlert } from "lucide-preact";
import { Variable_Kind, type Verdict } from "#proto/world";
import { procedures } from "../plant/offers";
import { processPhrase } from "../plant/paraphrase";
import { clockTime, figures } from "../plant/quantities";
import { capital, title } from "../plant/words";
import { useVisit } from "../station/context";
import { DebriefLink } from "../station/top_bar";
import { Prose } from "../widgets/prose";
import { Section } from "../widgets/section";
import { Control } from "./control";
import { OfferList } from "./offer_list";
import { Readings } from "./readings";
import { Tutor } from "./tutor";
import { Why } from "./why";

const mostHazards = 20;

function Outcome({ verdict }: { verdict: Verdict }) {
  const visit = useVisit();
  return (
    <section class="outcome" aria-label="Result" data-tone={verdict.passed ? "good" : "danger"}>
      <h2>
        {verdict.passed ? <CircleCheck /> : <CircleX />} Exercise {verdict.passed ? "passed" : "failed"}
      </h2>
      <p>
        {verdict.reason && `${capital(verdict.reason)}. `}
        {figures(visit.world.situation.value.score)} points in {clockTime(verdict.time)}.
      </p>
      {visit.terms.stored && (
        <div class="row">
          <DebriefLink />
          {visit.live && visit.terms.alone && (
            <button onClick={() => visit.rewind({ case: "time", value: 0 })}>
              <RotateCcw /> Try again
            </button>
          )}
        </div>
      )}
    </section>
  );
}

function Hazards() {
  const { world } = useVisit();
  const hazards = world.situation.value.processes.filter(({ hazard }) => hazard);
  return (
    <Section heading="Hazards">
      {hazards.length === 0 && (
        <p class="calm">
          <ShieldCheck /> None at present
        </p>
      )}
      <ul class="hazards">
        {hazards.slice(0, mostHazards).map(({ name, participants, since }) => {
          const words = processPhrase(name, participants, world.plant);
          return (
            <li key={words}>
              <TriangleAlert />
              <span>
                {words} <small>since {clockTime(since)}</small>
              </span>
              <Why
                question={`Why: ${words}?`}
                subject={participants.length > 0 ? `${name}(${participants.join(", ")})` : name}
              />
            </li>
          );
        })}
      </ul>
      {hazards.length > mostHazards && <p class="empty">And {hazards.length - mostHazards} more.</p>}
    </Section>
  );
}

function Goals() {
  const { goals } = useVisit().world.situation.value;
  const next = goals.find(({ met }) => !met);
  if (goals.length === 0) return null;
  return (
    <Section heading="Goals" aside={`${goals.filter(({ met }) => met).length} of ${goals.length} met`}>
      <ol class="goals">
        {goals.map((goal) => {
          const Icon = goal.met ? CircleCheck : goal === next ? CircleDot : Circle;
          return (
            <li key={goal.name} data-met={goal.met} aria-current={goal === next && "step"}>
              <Icon role="img" aria-label={goal.met ? "Met" : "Not met"} />
              <span>
                {title(goal.name)}
                {goal === next && goal.doc && (
                  <small>
                    <Prose text={goal.doc} />
                  </small>
                )}
              </span>
              <Why
                question={`Why ${goal.met ? "" : "not yet "}“${title(goal.name)}”?`}
                subject={goal.name}
                negated={!goal.met}
              />
            </li>
          );
        })}
      </ol>
    </Section>
  );
}

function Scoring() {
  const { history, world, replay } = useVisit();
  const marks = history.events.value.filter(
    ({ kind, time }) => kind === "score" && time <= (replay.time.value ?? Infinity),
  );
  if (marks.length === 0) return null;
  return (
    <Section heading="Score" aside={`${figures(world.situation.value.score)} points`}>
      <ul class="scoring">
        {marks.slice(-50).map(({ sequence, name, points }) => (
          <li key={sequence} data-tone={points < 0 ? "danger" : "good"}>
            <span>{capital(name)}</span>
            <strong>{(points > 0 ? "+" : "") + figures(points)}</strong>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function TaskPanel() {
  const visit = useVisit();
  const { plant, situation } = visit.world;
  const { verdict } = situation.value;
  const own = plant.scenario?.variables ?? [];
  const controls = own.filter((variable) => variable.kind === Variable_Kind.INPUT && plant.canSet(variable));
  const sensors = own.filter(({ kind }) => kind === Variable_Kind.SENSOR);
  const offers = procedures(plant);
  return (
    <>
      {verdict && <Outcome verdict={verdict} />}
      {plant.scenario?.doc && (
        <p class="brief">
          <Prose text={plant.scenario.doc} />
        </p>
      )}
      <Hazards />
      {visit.asks("hint") && <Tutor />}
      <Goals />
      {offers.length > 0 && (
        <Section heading="Procedures">
          <OfferList offers={offers} />
        </Section>
      )}
      {controls.length > 0 && (
        <Section heading="Controls">
          {controls.map((variable) => (
            <Control key={variable.path} variable={variable} />
          ))}
        </Section>
      )}
      {sensors.length > 0 && (
        <Section heading="Instruments">
          <Readings variables={sensors} />
        </Section>
      )}
      <Scoring />
    </>
  );
}
