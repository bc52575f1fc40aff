import { Circle, CircleCheck, CircleDot, CircleX, RotateCcw, ShieldCheck, TriangleAlert } from "lucide-preact";
import { Variable_Kind, type Event } from "#proto/world";
import { isHazardStart, processSubject } from "../plant/events";
import { procedures } from "../plant/offers";
import { processPhrase } from "../plant/paraphrase";
import { clockTime, figures } from "../plant/quantities";
import { capital, splitOutside, title } from "../plant/words";
import { useVisit } from "../station/context";
import { DebriefLink } from "../station/top_bar";
import { Prose } from "../widgets/prose";
import { Section } from "../widgets/section";
import { Control } from "./control";
import { OfferList } from "./offer_list";
import { Properties } from "./properties";
import { Readings } from "./readings";
import { Results } from "./results";
import { Tutor } from "./tutor";
import { Why } from "./why";

const mostHazards = 20;
const mostPastHazards = 3;

/** The end of an exercise: its verdict or, in one that gives none, the meeting of its last goal. */
function Outcome() {
  const visit = useVisit();
  const { verdict, goals, score } = visit.world.situation.value;
  if (!verdict && !(goals.length > 0 && goals.every(({ met }) => met))) return null;
  const good = verdict?.passed ?? true;
  return (
    <section class="outcome" aria-label="Result" data-tone={!verdict ? "plain" : good ? "good" : "danger"}>
      <h2>
        {good ? <CircleCheck /> : <CircleX />}{" "}
        {!verdict ? "All goals met" : good ? "Exercise passed" : "Exercise failed"}
      </h2>
      <p>
        {verdict?.reason && `${capital(verdict.reason)}. `}
        {(verdict || score !== 0) && `${figures(score)} points${verdict ? ` in ${clockTime(verdict.time)}` : ""}.`}
      </p>
      {visit.terms.stored && (
        <div class="row">
          <DebriefLink />
          {visit.live && visit.terms.alone && (
            <button onClick={() => void visit.restart()}>
              <RotateCcw /> Try again
            </button>
          )}
        </div>
      )}
    </section>
  );
}

function Hazards() {
  const { world, history, replay } = useVisit();
  const active = world.situation.value.processes
    .filter(({ hazard }) => hazard)
    .map(({ name, participants, since }) => ({ name, subject: participants.join(", "), time: since, over: false }));
  const isActive = ({ name, time }: Event) => active.some((one) => one.name === name && one.time === time);
  const past = history.events.value
    .filter((event) => isHazardStart(event) && event.time <= (replay.time.value ?? Infinity) && !isActive(event))
    .slice(-mostPastHazards)
    .map(({ name, subject, time }) => ({ name, subject, time, over: true }));
  return (
    <Section heading="Hazards">
      {active.length === 0 && (
        <p class="calm">
          <ShieldCheck /> None at present
        </p>
      )}
      <ul class="hazards">
        {[...active.slice(0, mostHazards), ...past.reverse()].map((hazard) => {
          const words = processPhrase(hazard.name, splitOutside(hazard.subject, ","), world.plant);
          return (
            <li key={`${words} ${hazard.time}`} data-over={hazard.over}>
              <TriangleAlert />
              <span>
                {words}{" "}
                <small>
                  {hazard.over ? `at ${clockTime(hazard.time)}, now over` : `since ${clockTime(hazard.time)}`}
                </small>
              </span>
              <Why
                question={`Why: ${words}?`}
                subject={processSubject(hazard)}
                at={hazard.over ? hazard.time : undefined}
              />
            </li>
          );
        })}
      </ul>
      {active.length > mostHazards && <p class="empty">And {active.length - mostHazards} more in force.</p>}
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
  const { plant } = visit.world;
  const own = plant.scenario?.variables ?? [];
  const controls = own.filter((variable) => variable.kind === Variable_Kind.INPUT && plant.canSet(variable));
  const sensors = own.filter(({ kind }) => kind === Variable_Kind.SENSOR);
  const offers = procedures(plant);
  return (
    <>
      <Outcome />
      {plant.scenario?.doc && (
        <p class="brief">
          <Prose text={plant.scenario.doc} />
        </p>
      )}
      <Hazards />
      {visit.asks("hint") && <Tutor />}
      <Goals />
      <Properties />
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
      <Results />
      <Scoring />
    </>
  );
}
