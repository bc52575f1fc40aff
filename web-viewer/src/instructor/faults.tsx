import { Hourglass, Zap } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { Type_Kind, type Variable } from "#proto/world";
import { faultsOf, faultStatements, setsFault } from "../plant/faults";
import { paraphrase } from "../plant/paraphrase";
import { clockTime, isShare, literal, toShown, toSi, unitSymbol } from "../plant/quantities";
import { capital, title } from "../plant/words";
import { useVisit } from "../station/context";
import { submitted } from "../widgets/form";
import { Prose } from "../widgets/prose";
import { Section } from "../widgets/section";

const mostListed = 30;

function Severity({ fault }: { fault: Variable }) {
  const { type, low, high } = fault;
  if (type?.kind === Type_Kind.BOOL) return <input type="hidden" name="severity" value="1" />;
  const shown = (si?: number) => (si === undefined ? undefined : isShare(fault) ? si * 100 : toShown(si, type));
  const unit = isShare(fault) ? "%" : unitSymbol(type);
  return (
    <>
      <label class="field">
        Severity{unit && ` (${unit})`}
        {type?.kind === Type_Kind.ENUM ? (
          <select name="severity">
            {type.enumValues.map((value, index) => (
              <option value={index}>{title(value)}</option>
            ))}
          </select>
        ) : (
          <input
            name="severity"
            type="number"
            step="any"
            required
            min={shown(low)}
            max={shown(high)}
            defaultValue={String(shown(((low ?? NaN) + (high ?? NaN)) / 2)?.toPrecision(2)).replace("NaN", "1")}
          />
        )}
      </label>
      {type?.kind === Type_Kind.NUMBER && (
        <label class="field">
          Grows over (s)
          <input name="growth" type="number" step="any" min={0} placeholder="At once" />
        </label>
      )}
    </>
  );
}

function FaultForm({ faults }: { faults: Variable[] }) {
  const {
    live,
    present: { plant },
    isNow,
    selected,
  } = useVisit();
  const [chosen, setChosen] = useState("");
  const [when, setWhen] = useState("now");
  // A network has thousands of faults, so those of the selected part are offered.
  const ofSelected = faults.filter(({ path }) => plant.partOf(path)?.path === selected.value);
  const offered = faults.length <= 300 ? faults : ofSelected;
  const fault = offered.find(({ path }) => path === chosen) ?? ofSelected[0] ?? offered[0];
  if (!fault) return <p class="empty">Select a part to see its faults.</p>;

  const insert = submitted((field) => {
    const severity = Number(field("severity"));
    const value = literal(isShare(fault) ? severity / 100 : toSi(severity, fault.type), fault.type);
    const onset =
      when === "later"
        ? { after: Number(field("delay")) }
        : when === "if"
          ? { condition: field("condition") }
          : undefined;
    void live?.run(faultStatements(fault, value, onset, Number(field("growth"))), true);
  });
  return (
    <form class="fields" onSubmit={insert}>
      <label class="field whole">
        Fault
        <select value={fault.path} onChange={(event) => setChosen(event.currentTarget.value)}>
          {offered.map(({ path }) => (
            <option key={path} value={path}>
              {capital(plant.name(plant.partOf(path)?.path ?? "") || "plant")}: {plant.shortName(path)}
            </option>
          ))}
        </select>
      </label>
      {fault.doc && (
        <small class="whole">
          <Prose text={fault.doc} />
        </small>
      )}
      <Severity key={fault.path} fault={fault} />
      <label class="field">
        When
        <select value={when} onChange={(event) => setWhen(event.currentTarget.value)}>
          <option value="now">Now</option>
          <option value="later">After a delay</option>
          <option value="if">On a condition</option>
        </select>
      </label>
      {when === "later" && (
        <label class="field">
          Delay (s)
          <input name="delay" type="number" step="any" min={0} required defaultValue="30" />
        </label>
      )}
      {when === "if" && (
        <label class="field whole">
          Condition
          <input name="condition" required placeholder="time > 2 min" autocomplete="off" autocapitalize="off" />
        </label>
      )}
      <button disabled={!isNow}>
        <Zap /> Insert fault
      </button>
    </form>
  );
}

function FaultStatus({ faults }: { faults: Variable[] }) {
  const { live, present: world, isNow } = useVisit();
  const { plant } = world;
  const set = faults.filter(({ path }) => world.number(path) && world.isPresent(plant.partOf(path)?.path ?? ""));
  const armed = world.running.value.filter(({ statements }) => setsFault(statements, plant));
  const clear = (some: Variable[]) =>
    void live?.run(some.map((fault) => faultStatements(fault, literal(0, fault.type), undefined, 0)).join("; "));
  return (
    <ul class="faults" aria-label="Inserted faults">
      {set.slice(0, mostListed).map((fault) => (
        <li key={fault.path}>
          <Zap />
          <span>
            {capital(plant.name(fault.path))}{" "}
            {fault.type?.kind !== Type_Kind.BOOL && <strong>{world.shown(fault.path)}</strong>}
          </span>
          <button disabled={!isNow} onClick={() => clear([fault])}>
            Clear
          </button>
        </li>
      ))}
      {armed.map((action) => (
        <li key={action.id}>
          <Hourglass />
          <span>
            {paraphrase(action.statements, plant)} <small>armed at {clockTime(action.started)}</small>
          </span>
          <button disabled={!isNow} onClick={() => live?.cancel(action)}>
            Disarm
          </button>
        </li>
      ))}
      {set.length > 1 && (
        <button class="quiet" disabled={!isNow} onClick={() => clear(set)}>
          Clear all {set.length}
        </button>
      )}
    </ul>
  );
}

export function Faults() {
  const { plant } = useVisit().present;
  const faults = useMemo(() => faultsOf(plant).filter(({ type }) => !type?.size), [plant]);
  return (
    <Section heading="Faults">
      <FaultStatus faults={faults} />
      {faults.length > 0 ? <FaultForm faults={faults} /> : <p class="empty">This model declares no faults.</p>}
    </Section>
  );
}
