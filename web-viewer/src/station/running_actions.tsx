import { X } from "lucide-preact";
import type { Action } from "#proto/world";
import { setsFault } from "../plant/faults";
import { paraphrase } from "../plant/paraphrase";
import { title } from "../plant/words";
import { IconButton } from "../widgets/buttons";
import { Byline } from "../widgets/byline";
import { useVisit } from "./context";

const mostShown = 6;

/** Leaves out the actions that others of the same runner have called. */
function outermost(running: readonly Action[]): Action[] {
  const isCalled = (action: Action) =>
    running.some(
      ({ runner, id, name, statements }) => runner === action.runner && id < action.id && (name || statements),
    );
  return running.filter((action) => action.statements || (action.name && !isCalled(action)));
}

export function RunningActions() {
  const { world, live, isNow, instructs } = useVisit();
  const shown = outermost(world.running.value.filter(({ order }) => !order)).filter(
    ({ statements }) => !setsFault(statements, world.plant),
  );
  return (
    <ul class="running" aria-label="Under way">
      {shown.slice(-mostShown).map((action) => {
        const words = action.statements ? paraphrase(action.statements, world.plant) : title(action.name);
        return (
          <li key={action.id} data-moving={isNow && live?.running.value}>
            <span>
              {words} <Byline who={action.runner} />
            </span>
            {live && isNow && (instructs || action.runner === live.name) && (
              <IconButton icon={X} label={`Cancel: ${words}`} onClick={() => live.cancel(action)} />
            )}
          </li>
        );
      })}
    </ul>
  );
}
