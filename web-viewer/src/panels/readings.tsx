import { ChartLine } from "lucide-preact";
import type { Variable } from "#proto/world";
import { isScalar } from "../plant/quantities";
import { capital } from "../plant/words";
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

export function Readings({ variables }: { variables: Variable[] }) {
  const { plant } = useVisit().world;
  return (
    <ul class="readings">
      {variables.map((variable) => (
        <li key={variable.path} data-variable={variable.path}>
          <span title={variable.doc}>{capital(plant.shortName(variable.path))}</span>
          <strong>
            <Shown path={variable.path} />
          </strong>
          <ValueTools variable={variable} />
        </li>
      ))}
    </ul>
  );
}
