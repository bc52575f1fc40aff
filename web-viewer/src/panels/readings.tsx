import { ChartLine } from "lucide-preact";
import type { Variable } from "#proto/world";
import type { Plant } from "../plant/plant";
import { isScalar } from "../plant/quantities";
import { capital, firstSentence } from "../plant/words";
import { useVisit } from "../station/context";
import { IconButton } from "../widgets/buttons";
import { Why } from "./why";

export const Shown = ({ path }: { path: string }) => <>{useVisit().world.shown(path)}</>;

/** The buttons that every value has: for its trend, and for its causes. */
export function ValueTools({ variable: { path, type } }: { variable: Variable }) {
  const { recorder, world } = useVisit();
  const name = world.plant.name(path);
  return (
    <span class="tools">
      {isScalar(type) && (
        <IconButton
          icon={ChartLine}
          label={`Trend of ${name}`}
          aria-pressed={recorder.has(path)}
          onClick={() => recorder.toggle(path)}
        />
      )}
      <Why question={`Why is ${name} what it is?`} subject={path} />
    </span>
  );
}

/** A symbol such as `q` tells a trainee nothing, so its doc comment stands for it. */
function rowName({ path, doc }: Variable, plant: Plant): string {
  const name = plant.shortName(path);
  return /^\p{L}( |$)/u.test(name) && doc ? firstSentence(doc).replace(/^The |`|\.$/g, "") : name;
}

export function Readings({ variables }: { variables: Variable[] }) {
  const { plant } = useVisit().world;
  return (
    <ul class="readings">
      {variables.map((variable) => (
        <li key={variable.path} data-variable={variable.path}>
          <span title={variable.doc}>{capital(rowName(variable, plant))}</span>
          <strong>
            <Shown path={variable.path} />
          </strong>
          <ValueTools variable={variable} />
        </li>
      ))}
    </ul>
  );
}
