import { useRef, useState } from "preact/hooks";
import { Type_Kind, type Variable } from "#proto/world";
import {
  figures,
  isScalar,
  isShare,
  showNumber,
  textLiteral,
  toShown,
  toSi,
  unitSymbol,
  vectorLiteral,
} from "../plant/quantities";
import { capital, title } from "../plant/words";
import { Grip, rangeOf, setting, type Range } from "../session/control";
import { useVisit } from "../station/context";
import { submitted } from "../widgets/form";
import { ValueTools } from "./readings";

// Long enough for the plant's answer to arrive, so that a slider does not jump back meanwhile.
const settlingMs = 500;
// A slider over a wider range than this is too coarse to set by.
const widestSlider = 200;

interface Props {
  variable: Variable;
  springsBack?: boolean;
}

const useName = ({ path }: Variable) => capital(useVisit().world.plant.name(path));

function Slider({ variable, springsBack, low, high, step }: Props & Range) {
  const visit = useVisit();
  const [held, setHeld] = useState<number>();
  const hand = useRef<{ grip?: Grip; timer?: number }>({}).current;
  const value = held ?? visit.world.number(variable.path);
  const said = isShare(variable) ? `${figures(value * 100)} %` : showNumber(value, variable.type);
  const release = () => {
    hand.grip?.release();
    hand.grip = undefined;
    hand.timer = setTimeout(() => setHeld(undefined), settlingMs);
  };
  return (
    <>
      <strong>{said}</strong>
      <input
        type="range"
        aria-label={useName(variable)}
        aria-valuetext={said}
        max={Math.round((high - low) / step)}
        value={Math.round((value - low) / step)}
        disabled={!visit.isNow}
        onInput={({ currentTarget }) => {
          const wanted = Math.min(low + currentTarget.valueAsNumber * step, high);
          clearTimeout(hand.timer);
          setHeld(wanted);
          (hand.grip ??= new Grip(visit, variable, springsBack)).move(wanted);
        }}
        onChange={release}
      />
    </>
  );
}

function Toggle({ variable, springsBack }: Props) {
  const visit = useVisit();
  const [name, on] = [useName(variable), visit.world.number(variable.path) === 1];
  const push = () => {
    const grip = new Grip(visit, variable, true);
    grip.move(1);
    grip.release();
  };
  return springsBack ? (
    <button aria-label={`Press: ${name}`} disabled={!visit.isNow} onClick={push}>
      {on ? "Pressed" : "Press"}
    </button>
  ) : (
    <button
      role="switch"
      aria-label={name}
      aria-checked={on}
      disabled={!visit.isNow}
      onClick={() => visit.perform(setting(variable, Number(!on)))}
    >
      {on ? "Yes" : "No"}
    </button>
  );
}

function Choice({ variable }: Props) {
  const visit = useVisit();
  return (
    <select
      aria-label={useName(variable)}
      value={visit.world.number(variable.path)}
      disabled={!visit.isNow}
      onChange={({ currentTarget }) => visit.perform(setting(variable, Number(currentTarget.value)))}
    >
      {variable.type?.enumValues.map((value, index) => (
        <option value={index}>{title(value)}</option>
      ))}
    </select>
  );
}

function Entry({ variable }: Props) {
  const visit = useVisit();
  const { path, type } = variable;
  const numeric = isScalar(type);
  const set = submitted((field, form) => {
    const text = field("value");
    visit.perform(
      numeric
        ? setting(variable, toSi(Number(text), type))
        : `${path} := ${type?.kind === Type_Kind.TEXT ? textLiteral(text) : type?.size ? vectorLiteral(text, type) : text}`,
    );
    form.reset();
  });
  const now = numeric ? figures(toShown(visit.world.number(path), type)) : visit.world.shown(path);
  return (
    <form class="entry" onSubmit={set}>
      <input
        name="value"
        aria-label={useName(variable)}
        required
        placeholder={now}
        data-vector={Boolean(type?.size)}
        disabled={!visit.isNow}
        {...(numeric ? { type: "number", step: "any" } : {})}
      />
      {unitSymbol(type)}
      <button disabled={!visit.isNow}>Set</button>
    </form>
  );
}

/** Sets an input, in the way that suits its type and range. */
export function Control(props: Props) {
  const { variable } = props;
  const { plant } = useVisit().world;
  const [range, kind] = [rangeOf(variable), variable.type?.kind];
  const slides = range && toShown(range.high, variable.type) - toShown(range.low, variable.type) <= widestSlider;
  return (
    <div class="control" data-variable={variable.path}>
      <span title={variable.doc}>{capital(plant.shortName(variable.path))}</span>
      {kind === Type_Kind.BOOL ? (
        <Toggle {...props} />
      ) : kind === Type_Kind.ENUM ? (
        <Choice {...props} />
      ) : slides ? (
        <Slider {...props} {...range} />
      ) : (
        <Entry {...props} />
      )}
      <ValueTools variable={variable} />
    </div>
  );
}
