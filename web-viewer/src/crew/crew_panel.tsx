import { Bell, Check, CircleHelp, Gamepad2, Hourglass, Play, SendHorizontal, Undo2, X } from "lucide-preact";
import type { Action } from "#proto/world";
import { OfferList } from "../panels/offer_list";
import { procedures } from "../plant/offers";
import { paraphrase, workPhrase } from "../plant/paraphrase";
import { mostIndividuals } from "../plant/plant";
import { capital, inWords } from "../plant/words";
import { reportAs } from "../session/notices";
import { useVisit } from "../station/context";
import { IconButton } from "../widgets/buttons";
import { submitted } from "../widgets/form";
import { Prose } from "../widgets/prose";
import { Section } from "../widgets/section";

/** Standing orders last, and jobs in the order in which they will be done. */
const byTurn = (a: Action, b: Action) =>
  Number(a.order?.standing) - Number(b.order?.standing) ||
  (b.order?.priority ?? 0) - (a.order?.priority ?? 0) ||
  Number(a.id - b.id);

function Instructions() {
  const { crew, present, isNow } = useVisit();
  const say = submitted((field, form) => {
    const [said, box] = [field("instruction"), form.querySelector("input")];
    void crew.say(said).then((understood) => box?.value.trim() === said && (understood ? form.reset() : box.select()));
  });
  const utterances = crew.utterances.value;
  const first = capital(present.plant.name(crew.members[0] ?? ""));
  const example = present.plant.description.actions.find(({ agent, phrases }) => agent && phrases.length > 0);
  return (
    <Section heading="Instructions">
      <ol class="utterances" aria-live="polite">
        {utterances.map((utterance) => (
          <li key={utterance} data-tone={utterance.understood ? "good" : utterance.unclear ? "warning" : "refusal"}>
            <q>{utterance.said}</q>
            <p title={utterance.understood}>
              {utterance.understood ? <Check /> : utterance.unclear ? <CircleHelp /> : <X />}
              <span>
                {utterance.understood ? (
                  paraphrase(utterance.understood, present.plant)
                ) : (
                  <Prose text={utterance.reply ?? ""} />
                )}
              </span>
            </p>
          </li>
        ))}
      </ol>
      <form class="row" onSubmit={say}>
        <input
          name="instruction"
          class="spring"
          aria-label="Instruction"
          placeholder={`${first}, ${example?.phrases[0]?.replace(/\{\w+\}/g, "…") ?? "…"}`}
          required
          autocomplete="off"
          disabled={!isNow}
        />
        <IconButton type="submit" icon={SendHorizontal} label="Say it" disabled={!isNow} />
      </form>
    </Section>
  );
}

function OrderItem({ action }: { action: Action }) {
  const { world, live, isNow, instructs } = useVisit();
  const { standing, waiting } = action.order ?? {};
  const [Icon, state] = standing ? [Bell, "Standing order"] : waiting ? [Hourglass, "Waiting"] : [Play, "Under way"];
  const hidden = standing ? "A standing order from somebody else" : "Work from somebody else";
  const words = action.statements ? workPhrase(action.statements, world.plant) : hidden;
  const step = world.running.value.findLast(({ runner, name, order }) => runner === action.runner && name && !order);
  return (
    <li data-waiting={waiting}>
      <Icon aria-hidden />
      <span class="spring" title={action.statements}>
        {words}
        <small>
          {state}
          {!standing && !waiting && step && `: ${inWords(step.name)}`}
        </small>
      </span>
      {live && isNow && (instructs || action.statements) && (
        <IconButton icon={X} label={`Cancel: ${words}`} onClick={() => live.cancel(action)} />
      )}
    </li>
  );
}

function Member({ body }: { body: string }) {
  const { crew, world, isNow } = useVisit();
  const orders = world.running.value.filter(({ order, runner }) => order && runner === body).sort(byTurn);
  const takeover = crew.takeoverOf(body, world);
  const isOwn = isNow && crew.taken === body;
  const skills = isOwn ? crew.skills.filter(({ phrases }) => phrases.length > 0) : [];
  const button = isOwn ? (
    <button class="primary" onClick={() => void crew.handBack().catch(reportAs("Not handed back"))}>
      <Undo2 /> Hand back
    </button>
  ) : takeover ? (
    <small>Taken over by {takeover.runner}</small>
  ) : (
    isNow &&
    crew.mayTakeOver(body) && (
      <button onClick={() => void crew.takeOver(body)}>
        <Gamepad2 /> Take over
      </button>
    )
  );
  return (
    <Section heading={capital(world.plant.name(body))} aside={button}>
      <ul class="orders">
        {orders.map((action) => (
          <OrderItem key={action.id} action={action} />
        ))}
      </ul>
      {orders.length === 0 && !isOwn && <p class="empty">No orders.</p>}
      {isOwn && <OfferList offers={procedures(world.plant).filter(({ action }) => skills.includes(action))} />}
    </Section>
  );
}

export function CrewPanel() {
  const { crew, live, selected } = useVisit();
  const { members, taken } = crew;
  const shown = members.filter((body, index) => index < mostIndividuals || body === selected.value || body === taken);
  return (
    <>
      {live && <Instructions />}
      {shown.map((body) => (
        <Member key={body} body={body} />
      ))}
      {shown.length < members.length && <p class="empty">Select any of the others to see them here.</p>}
    </>
  );
}
