import { Check, Dot, Download, Hand, TriangleAlert, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { Why } from "../panels/why";
import { clockTime } from "../plant/quantities";
import { useVisit } from "../station/context";
import { IconButton } from "../widgets/buttons";
import { Byline } from "../widgets/byline";
import { saveCsv } from "./csv";
import { entriesOf, type Entry } from "./entries";

const mostShown = 150;
const icons = { deed: Hand, hazard: TriangleAlert, good: Check, bad: X, plain: Dot };

function Line({ entry }: { entry: Entry }) {
  const { replay, terms } = useVisit();
  const [Icon, words, time] = [icons[entry.kind], entry.words(), clockTime(entry.time)];
  return (
    <li data-kind={entry.kind} data-ahead={entry.time > (replay.time.value ?? Infinity)}>
      <button
        class="moment"
        aria-label={`Look at ${time}`}
        title={`Look at ${time}`}
        disabled={!terms.stored}
        onClick={() => replay.seek(entry.time)}
      >
        {time}
      </button>
      <Icon />
      <span>
        {words} <Byline who={entry.who} />
      </span>
      {entry.subject && <Why question={`Why: ${words}?`} subject={entry.subject} at={entry.time} />}
    </li>
  );
}

export function LatestEntry() {
  const { history, present } = useVisit();
  const entries = entriesOf(history.events.value.slice(-mostShown), history.deeds.value.slice(-1), present.plant);
  const entry = entries.findLast(({ key }) => key);
  return entry ? (
    <ol class="timeline latest" aria-label="Latest event">
      <Line entry={entry} />
    </ol>
  ) : null;
}

export function Timeline() {
  const { history, present } = useVisit();
  const [all, setAll] = useState(false);
  const entries = entriesOf(history.events.value, history.deeds.value, present.plant).filter(({ key }) => all || key);
  const first = Math.max(entries.length - mostShown, 0);
  const save = () =>
    saveCsv("timeline.csv", [
      ["time (s)", "who", "what"],
      ...entries.map((entry) => [entry.time, entry.who, entry.words()]),
    ]);
  return (
    <section class="timeline" aria-label="Timeline">
      <header>
        <h2>Timeline</h2>
        <select aria-label="Events shown" onChange={(event) => setAll(event.currentTarget.value === "all")}>
          <option value="key">Key events</option>
          <option value="all">All events</option>
        </select>
        <IconButton icon={Download} label="Save the timeline as CSV" disabled={entries.length === 0} onClick={save} />
      </header>
      <ol>
        {entries
          .slice(first)
          .map((entry, index) => <Line key={first + index} entry={entry} />)
          .reverse()}
        {first > 0 && <li class="empty">The CSV file has the {first} earlier ones too.</li>}
        {entries.length === 0 && <li class="empty">Nothing has happened yet.</li>}
      </ol>
    </section>
  );
}
