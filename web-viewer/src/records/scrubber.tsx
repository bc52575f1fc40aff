import { Pause, Play } from "lucide-preact";
import { isHazardStart } from "../plant/events";
import { clockTime } from "../plant/quantities";
import { replaySpeeds } from "../session/replay";
import { useVisit } from "../station/context";
import { IconButton } from "../widgets/buttons";

const mostTicks = 200;

function Ticks({ end }: { end: number }) {
  const events = useVisit().history.events.value.filter(
    (event) => ["goal", "violation"].includes(event.kind) || isHazardStart(event),
  );
  return (
    <div class="ticks" aria-hidden="true">
      {events.slice(-mostTicks).map(({ sequence, time, kind }) => (
        <i key={sequence} data-hazard={kind !== "goal"} style={{ left: `${(100 * time) / (end || 1)}%` }} />
      ))}
    </div>
  );
}

/** Goes over the session's past. It changes nothing. */
export function Scrubber() {
  const visit = useVisit();
  const { replay } = visit;
  const [end, playing] = [visit.present.time, replay.playing.value];
  const time = replay.time.value ?? end;
  const seek = (wanted: number) => {
    replay.pause();
    if (wanted >= end) replay.leave();
    else replay.seek(wanted);
  };
  // The slider's last notch is the present, which seldom falls on a notch.
  const notch = end <= 60 ? 0.1 : end <= 3600 ? 1 : 60;
  const notches = Math.ceil(end / notch);
  return (
    <div class="scrubber" role="group" aria-label="Replay">
      <IconButton
        icon={playing ? Pause : Play}
        label={playing ? "Pause the replay" : "Play the replay"}
        disabled={end === 0}
        onClick={() => (playing ? replay.pause() : replay.play(end))}
      />
      <select
        aria-label="Replay speed"
        value={replay.speed.value}
        onChange={({ currentTarget }) => (replay.speed.value = Number(currentTarget.value))}
      >
        {replaySpeeds.map((one) => (
          <option value={one}>{one}×</option>
        ))}
      </select>
      <div class="track">
        <Ticks end={end} />
        <input
          type="range"
          aria-label="Time"
          aria-valuetext={clockTime(time)}
          max={notches || 1}
          value={time >= end ? notches || 1 : Math.round(time / notch)}
          disabled={end === 0}
          onInput={({ currentTarget }) => seek(currentTarget.valueAsNumber * notch)}
        />
      </div>
      <small>
        {clockTime(time)} / {clockTime(end)}
      </small>
    </div>
  );
}
