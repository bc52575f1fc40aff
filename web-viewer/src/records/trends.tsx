import { Download, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { Shown } from "../panels/readings";
import { Why } from "../panels/why";
import type { Plant } from "../plant/plant";
import { span, toShown, unitSymbol } from "../plant/quantities";
import { capital } from "../plant/words";
import type { Pen } from "../session/recorder";
import { useVisit } from "../station/context";
import { IconButton } from "../widgets/buttons";
import { Chart } from "./chart";
import { saveCsv } from "./csv";

const windows = [60, 600, 3600, 86_400];
const shortestWindow = 30;

function save(pens: readonly Pen[], plant: Plant) {
  const rows = pens.flatMap(({ path, times, values }) => {
    const { type } = plant.variables.get(path) ?? {};
    return times.map((time, index) => [time, plant.name(path), toShown(values[index] ?? NaN, type), unitSymbol(type)]);
  });
  saveCsv("trends.csv", [["time (s)", "variable", "value", "unit"], ...rows]);
}

function Strip({ pen, window, last }: { pen: Pen; window: number; last: boolean }) {
  const { present, replay, recorder } = useVisit();
  // A pen that is filled in from the store stays the same object, and only the list is new.
  void recorder.pens.value;
  const name = present.plant.name(pen.path);
  const mark = replay.time.value;
  const to =
    window === Infinity
      ? Math.max(present.time, shortestWindow)
      : Math.max(Math.min(present.time, (mark ?? Infinity) + window / 2), window);
  return (
    <li data-variable={pen.path}>
      <div class="pen">
        <small title={name}>{capital(name)}</small>
        <strong>
          <Shown path={pen.path} />
        </strong>
      </div>
      <Chart
        label={`Trend of ${name}`}
        type={present.plant.variables.get(pen.path)?.type}
        line={pen}
        length={pen.times.length}
        from={Math.max(to - window, 0)}
        to={to}
        mark={mark}
        timed={last}
      />
      <span class="tools">
        <Why question={`Why is ${name} what it is?`} subject={pen.path} />
        <IconButton icon={X} label={`Hide the trend of ${name}`} onClick={() => recorder.toggle(pen.path)} />
      </span>
    </li>
  );
}

export function Trends() {
  const { recorder, present } = useVisit();
  const [window, setWindow] = useState(Infinity);
  const pens = recorder.pens.value;
  return (
    <section class="trends" aria-label="Trends">
      <header>
        <h2>Trends</h2>
        <select
          aria-label="Time shown"
          value={window}
          onChange={(event) => setWindow(Number(event.currentTarget.value))}
        >
          <option value={Infinity}>From the start</option>
          {windows.map((seconds) => (
            <option value={seconds}>Last {span(seconds)}</option>
          ))}
        </select>
        <IconButton
          icon={Download}
          label="Save the trends as CSV"
          disabled={pens.length === 0}
          onClick={() => save(pens, present.plant)}
        />
      </header>
      <ul>
        {pens.map((pen) => (
          <Strip key={pen.path} pen={pen} window={window} last={pen === pens.at(-1)} />
        ))}
        {pens.length === 0 && <li class="empty">Select a part, and press the chart beside one of its values.</li>}
      </ul>
    </section>
  );
}
