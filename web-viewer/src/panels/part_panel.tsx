import { ArrowLeft, PackageMinus, PackagePlus } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Variable_Kind as Kind, type Part, type Variable } from "#proto/world";
import { refittingStatement, removalStatement } from "../plant/joints";
import { offersOn } from "../plant/offers";
import { factPhrase } from "../plant/paraphrase";
import { ownerPath } from "../plant/plant";
import { capital, inWords, splitOutside, title } from "../plant/words";
import { followedBy, within } from "../schematic/scene";
import { useVisit } from "../station/context";
import { IconButton } from "../widgets/buttons";
import { Prose } from "../widgets/prose";
import { Fold, Section } from "../widgets/section";
import { Control } from "./control";
import { JointList } from "./joint_list";
import { OfferList } from "./offer_list";
import { PartFinder, PartList } from "./part_finder";
import { Readings } from "./readings";
import { Results } from "./results";
import { Why } from "./why";

const mostChief = 4;

function Heading({ part }: { part: Part }) {
  const visit = useVisit();
  const heading = useRef<HTMLHeadingElement>(null);
  const summons = visit.summons.value;
  useLayoutEffect(() => {
    if (summons) heading.current?.focus();
    visit.summons.value = false;
  }, [summons]);
  return (
    <header class="part-head">
      <IconButton icon={ArrowLeft} label="All parts" onClick={() => visit.select(undefined)} />
      <div>
        <h2 ref={heading} tabIndex={-1}>
          {capital(visit.world.plant.name(part.path))}
        </h2>
        <small>
          {title(part.types[0] ?? "")} · <code>{part.path}</code>
        </small>
      </div>
    </header>
  );
}

/** The modes that a part is in, and the facts that name it. */
function Standing({ part: { path } }: { part: Part }) {
  const { world } = useVisit();
  const names = (fact: string) => splitOutside(fact.slice(fact.indexOf("(") + 1, -1), ",").includes(path);
  const modes = world.modes(path).map((mode) => ({ words: title(mode), subject: `${path} is ${mode}` }));
  const facts = world.situation.value.facts
    .filter(names)
    .map((fact) => ({ words: factPhrase(fact, world.plant), subject: fact }));
  const all = world.isPresent(path)
    ? [...modes, ...facts.slice(0, 12)]
    : [{ words: "Taken out", subject: `not present(${path})` }];
  return (
    <ul class="chips" aria-label="State">
      {all.map(({ words, subject }) => (
        <li key={subject}>
          {words}
          <Why question={`Why: ${world.plant.name(path)}, ${inWords(words)}?`} subject={subject} />
        </li>
      ))}
    </ul>
  );
}

function Fitting({ part }: { part: Part }) {
  const visit = useVisit();
  const { world } = visit;
  const present = world.isPresent(part.path);
  const statement = present ? removalStatement(part.path, world) : refittingStatement(part.path, world);
  const joints = present && part.ports.some(({ path }) => world.ports.has(path));
  if (!statement && !joints) return null;
  return (
    <Section heading="Joints">
      {joints && <JointList part={part} />}
      {statement && (
        <button disabled={!visit.isNow} onClick={() => visit.perform(statement)}>
          {present ? <PackageMinus /> : <PackagePlus />} {present ? "Take it out" : "Put it back"}
        </button>
      )}
    </Section>
  );
}

/** The values to show at once: all if there are few, and otherwise those that instruments and the drawing go by. */
function chiefOf(variables: Variable[], drawn: string[]): Variable[] {
  const own = variables.filter(({ kind }) => ![Kind.PARAMETER, Kind.POTENTIAL, Kind.FLOW].includes(kind));
  const rank = ({ kind, path, state, type }: Variable) =>
    [
      kind === Kind.SENSOR,
      drawn.includes(path),
      state,
      Boolean(kind !== Kind.DISCRETE && type?.unit?.symbol),
      true,
    ].indexOf(true);
  return own
    .sort((a, b) => rank(a) - rank(b))
    .filter((variable, index) => index < mostChief || variable.kind === Kind.SENSOR);
}

function PartSheet({ part }: { part: Part }) {
  const { plant, schematic } = useVisit().world;
  const figure = schematic.figures.find((one) => one.part === part.path);
  const symbol = schematic.symbols[figure?.symbol ?? -1];
  const sprung = symbol?.springsBack ? within(part.path, symbol.handle) : "";
  const ofKind = (...kinds: Kind[]) => part.variables.filter(({ kind }) => kinds.includes(kind));
  const settable = (kind: Kind) => ofKind(kind).filter((variable) => part.present && plant.canSet(variable));
  const [controls, faults] = [settable(Kind.INPUT), settable(Kind.FAULT)];
  const rest = part.variables.filter((variable) => !controls.includes(variable) && !faults.includes(variable));
  const shown = chiefOf(rest, figure ? followedBy(figure, schematic) : []);
  const others = rest.filter((variable) => !shown.includes(variable));
  const offers = offersOn(part, plant);
  const inner = plant.description.parts.filter(
    ({ path }) => path.startsWith(`${part.path}.`) && ownerPath(path) === part.path,
  );
  return (
    <>
      <Heading part={part} />
      {part.doc && (
        <p class="brief">
          <Prose text={part.doc} />
        </p>
      )}
      <Standing part={part} />
      {controls.length + offers.length > 0 && (
        <Section heading="Work it">
          {controls.map((variable) => (
            <Control key={variable.path} variable={variable} springsBack={variable.path === sprung} />
          ))}
          <OfferList offers={offers} />
        </Section>
      )}
      {offers.some(({ action }) => action.result) && <Results />}
      {shown.length > 0 && (
        <Section heading="Readings">
          <Readings variables={shown} />
        </Section>
      )}
      <Fitting part={part} />
      {faults.length > 0 && (
        <Section heading="Faults">
          {faults.map((variable) => (
            <Control key={variable.path} variable={variable} />
          ))}
        </Section>
      )}
      {inner.length > 0 && (
        <Fold heading="Inside it">
          <PartList parts={inner} />
        </Fold>
      )}
      {others.length > 0 && (
        <Fold heading="Other values">
          <Readings variables={others} />
        </Fold>
      )}
    </>
  );
}

export function PartPanel() {
  const { selected, world } = useVisit();
  const part = selected.value ? world.plant.parts.get(selected.value) : undefined;
  return part ? <PartSheet part={part} /> : <PartFinder />;
}
