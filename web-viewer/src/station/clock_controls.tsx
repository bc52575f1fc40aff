import { Pause, Play, StepForward } from "lucide-preact";
import { clockTime, figures, span } from "../plant/quantities";
import { IconButton } from "../widgets/buttons";
import { useVisit } from "./context";

const speeds = { plant: [0.25, 0.5, 1, 2, 5, 10, 30, 100], network: [1, 10, 60, 300, 900, 3600] };

function Time() {
  const visit = useVisit();
  const { live } = visit;
  const speed = live?.speed.value ?? 1;
  const going = speed === 1 ? "Running" : `Running ${figures(speed)}×`;
  const state = !live
    ? "Ended"
    : !visit.isNow
      ? "Replay"
      : live.stopped.value
        ? "Stopped"
        : live.running.value
          ? going
          : "Frozen";
  return (
    <p class="time" role="timer" data-running={state === going}>
      <strong>{clockTime(visit.world.time)}</strong>
      <small>{state}</small>
    </p>
  );
}

export function ClockControls() {
  const { live, instructs, terms, present } = useVisit();
  if (!live || !(instructs || terms.alone)) {
    return (
      <div class="clock">
        <Time />
      </div>
    );
  }
  const [running, speed] = [live.running.value, live.speed.value];
  const [step, usual] = present.schematic.map ? [600, speeds.network] : [1, speeds.plant];
  return (
    <div class="clock" role="group" aria-label="Clock">
      <Time />
      <button class={running ? "run" : "run primary"} onClick={() => live.setClock(!running)}>
        {running ? <Pause /> : <Play />} {running ? "Freeze" : "Run"}
      </button>
      <IconButton icon={StepForward} label={`Step ${span(step)}`} disabled={running} onClick={() => live.step(step)} />
      <select
        aria-label="Speed"
        value={speed}
        onChange={(event) => live.setClock(running, Number(event.currentTarget.value))}
      >
        {[...new Set([...usual, speed])]
          .sort((a, b) => a - b)
          .map((one) => (
            <option key={one} value={one}>
              {figures(one)}×
            </option>
          ))}
      </select>
    </div>
  );
}
