import { clockTime } from "../plant/quantities";
import { useVisit } from "../station/context";
import { Section } from "../widgets/section";

/** What this participant's actions have given back, newest first: a notebook of measurements. */
export function Results() {
  const results = useVisit().live?.results.value ?? [];
  if (results.length === 0) return null;
  return (
    <Section heading="Your measurements">
      <ul class="readings">
        {results.toReversed().map(({ time, deed, shown }) => (
          <li>
            <small>{clockTime(time)}</small>
            <span>{deed}</span>
            <strong>{shown}</strong>
          </li>
        ))}
      </ul>
    </Section>
  );
}
