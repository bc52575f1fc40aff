import { Cause_Kind, type Cause } from "#proto/answer";
import { retold } from "../plant/retell";
import { useVisit } from "../station/context";
import { Prose } from "../widgets/prose";

const openDepth = 3;

const leadsToAction = (cause: Cause): boolean => cause.kind === Cause_Kind.ACTION || cause.causes.some(leadsToAction);

function Link({ cause, depth }: { cause: Cause; depth: number }) {
  const { selected, present } = useVisit();
  const words = (
    <span data-kind={Cause_Kind[cause.kind]?.toLowerCase()} title={cause.text}>
      <Prose text={retold(cause.text, present.plant)} />
    </span>
  );
  const point = () => (selected.value = present.plant.partOf(cause.subject)?.path || selected.peek());
  if (cause.causes.length === 0) return <li onClick={point}>{words}</li>;
  return (
    <li>
      <details open={depth < openDepth || leadsToAction(cause)}>
        <summary onClick={point}>{words}</summary>
        <ul>
          {cause.causes.map((deeper) => (
            <Link cause={deeper} depth={depth + 1} />
          ))}
        </ul>
      </details>
    </li>
  );
}

/** An effect with its causes under it. The way down to what people did is open from the start. */
export function CauseTree({ effect }: { effect: Cause }) {
  return (
    <ul class="causes">
      <Link cause={effect} depth={0} />
    </ul>
  );
}
