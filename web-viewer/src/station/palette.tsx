import { Fragment } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Schematic } from "#proto/schematic";
import type { PartType } from "#proto/world";
import { ArgumentField, argumentsIn } from "../panels/argument_field";
import type { Plant } from "../plant/plant";
import { textLiteral } from "../plant/quantities";
import { firstSentence, inWords, title } from "../plant/words";
import { call } from "../protocol/call";
import { SymbolSketch } from "../schematic/symbol_sketch";
import { Dialog } from "../widgets/dialog";
import { submitted } from "../widgets/form";
import { Prose } from "../widgets/prose";
import { useVisit } from "./context";

function freeName(type: PartType, plant: Plant): string {
  const stem = inWords(type.name).replaceAll(" ", "_");
  for (let number = 1; ; number++) {
    const name = `${stem}_${number}`;
    if (!plant.partOf(name)) return name;
  }
}

/** Those from which the plant has most kinds of part come first. */
function librariesOf(types: PartType[], plant: Plant): string[] {
  const inUse = new Set(plant.description.parts.map((part) => part.types[0]));
  const uses = (library: string) => types.filter((type) => type.library === library && inUse.has(type.name)).length;
  return [...new Set(types.map(({ library }) => library))].sort((a, b) => uses(b) - uses(a));
}

function NewPartForm({ type, onBack, onAdded }: { type: PartType; onBack: () => void; onAdded: () => void }) {
  const visit = useVisit();
  const name = freeName(type, visit.present.plant);
  const first = useRef<HTMLInputElement>(null);
  useEffect(() => first.current?.focus(), []);
  const add = submitted(async (field) => {
    const settings = [...argumentsIn(field, type.parameters)].map(([parameter, value]) => `${parameter} = ${value}`);
    const label = textLiteral(field("label") || inWords(name));
    const statement = `add ${name}: ${type.name}${settings.length > 0 ? `(${settings.join(", ")})` : ""} label ${label}`;
    onAdded();
    if (visit.trying.peek()) visit.whatIf(statement);
    else if (await visit.live?.run(statement)) visit.select(name);
  });
  return (
    <form class="stack" onSubmit={add}>
      <p>
        <Prose text={type.doc} />
      </p>
      <div class="fields">
        <label class="field">
          Label
          <input name="label" defaultValue={inWords(name)} maxLength={60} ref={first} />
        </label>
        {type.parameters.map((parameter) => (
          <ArgumentField parameter={parameter} />
        ))}
      </div>
      <div class="row end">
        <button type="button" onClick={onBack}>
          Back
        </button>
        <button class="primary">Add it</button>
      </div>
    </form>
  );
}

export function Palette({ onClose }: { onClose: () => void }) {
  const { present, live } = useVisit();
  const [drawn, setDrawn] = useState<Schematic>();
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState<PartType>();
  // The names are enough to choose by if the symbols do not come.
  useEffect(
    () => void call("getSchematic", { ...live?.link.caller, palette: true }).then(setDrawn, () => undefined),
    [],
  );

  const found = present.plant.description.partTypes.filter(({ name, label }) =>
    `${inWords(name)} ${label}`.includes(search.trim().toLowerCase()),
  );
  return (
    <Dialog heading={chosen ? `Add: ${inWords(chosen.name)}` : "Add a part"} onClose={onClose}>
      {chosen ? (
        <NewPartForm type={chosen} onBack={() => setChosen(undefined)} onAdded={onClose} />
      ) : (
        <>
          <input
            type="search"
            aria-label="Find a kind of part"
            placeholder="Find a kind of part"
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
          <div class="palette">
            {librariesOf(found, present.plant).map((library) => (
              <Fragment key={library}>
                <h3>{title(library.replace(/\.isq$/, ""))}</h3>
                {found
                  .filter((type) => type.library === library)
                  .map((type) => (
                    <button key={type.name} title={firstSentence(type.doc)} onClick={() => setChosen(type)}>
                      <SymbolSketch symbol={drawn?.symbols[drawn.palette[type.name] ?? -1]} />
                      {title(type.name)}
                    </button>
                  ))}
              </Fragment>
            ))}
            {found.length === 0 && <p class="empty">No kind of part has that name.</p>}
          </div>
        </>
      )}
    </Dialog>
  );
}
