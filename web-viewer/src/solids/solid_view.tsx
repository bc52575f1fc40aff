import { effect } from "@preact/signals";
import { LocateFixed } from "lucide-preact";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { capital } from "../plant/words";
import { useVisit } from "../station/context";
import type { Lens } from "./late_solids";
import { Theatre } from "./theatre";

/** A press that travels further than this, in pixels, turns the view and is no click. */
const slack = 5;

function Captions({ theatre }: { theatre: Theatre }) {
  const visit = useVisit();
  return (
    <>
      {theatre.captions.value.map(({ part, x, y }) => (
        <button
          key={part}
          class="name-tag"
          data-part={part}
          data-own={visit.crew.taken === part}
          aria-pressed={visit.selected.value === part}
          style={{ left: x, top: y }}
          onClick={() => visit.select(part)}
        >
          {capital(visit.world.plant.name(part))}
        </button>
      ))}
    </>
  );
}

function Advice({ hovered }: { hovered: string }) {
  const { crew, world, selected, isNow } = useVisit();
  const part = hovered || selected.value;
  const name = (path: string) => capital(world.plant.name(path));
  const walker = isNow && crew.canWalk ? crew.taken : undefined;
  return (
    <p class="advice">
      {part && <strong>{name(part)} </strong>}
      {walker ? `Click the floor or a thing, and ${name(walker)} walks there.` : !part && "Drag to look round."}
    </p>
  );
}

function FollowButton({ theatre: { orbit, hasMovers } }: { theatre: Theatre }) {
  if (!hasMovers.value) return null;
  const following = orbit.following.value;
  return (
    <button
      class="follow"
      aria-pressed={following}
      title="Keep the selected part in view, or else all that moves"
      onClick={() => orbit.setFollowing(!following)}
    >
      <LocateFixed /> Follow
    </button>
  );
}

interface Props {
  lens: RefObject<Lens>;
  onFailure: (error: unknown) => void;
}

export function SolidView({ lens, onFailure }: Props) {
  const visit = useVisit();
  const canvas = useRef<HTMLCanvasElement>(null);
  const press = useRef<PointerEvent>();
  const [theatre, setTheatre] = useState<Theatre>();
  const [hovered, setHovered] = useState("");

  useLayoutEffect(() => {
    if (!canvas.current) return;
    let made: Theatre;
    try {
      made = new Theatre(canvas.current);
    } catch (error) {
      return onFailure(error);
    }
    setTheatre(made);
    lens.current = made.orbit;
    return () => made.dispose();
  }, []);

  useLayoutEffect(
    () =>
      effect(() => {
        const { world, selected, replay, live } = visit;
        void [world.frames.value, world.schematic];
        theatre?.show(world, selected.value, visit.isNow ? !!live?.running.value : replay.playing.value);
      }),
    [visit, theatre],
  );

  const onPointerUp = (event: PointerEvent) => {
    const began = press.current;
    press.current = undefined;
    if (!began || Math.hypot(event.clientX - began.clientX, event.clientY - began.clientY) > slack) return;
    const target = theatre?.pick(event);
    visit.select(target?.part || undefined);
    if (target && visit.isNow && !visit.trying.peek()) visit.crew.walkTo(target.part || target.at);
  };
  return (
    <div class="solids">
      <canvas
        ref={canvas}
        tabIndex={0}
        role="application"
        aria-label="The scene in 3D"
        aria-description="The arrow keys look round, and with Shift they pan. Plus and minus zoom."
        style={{ cursor: hovered ? "pointer" : "grab" }}
        onPointerDown={(event) => (press.current = event.isPrimary && event.button === 0 ? event : undefined)}
        onPointerUp={onPointerUp}
        onPointerMove={(event) => event.buttons === 0 && setHovered(theatre?.pick(event)?.part ?? "")}
        onPointerLeave={() => setHovered("")}
        onKeyDown={(event) => !event.ctrlKey && !event.metaKey && theatre?.orbit.press(event) && event.preventDefault()}
      />
      {theatre && <Captions theatre={theatre} />}
      {theatre && <FollowButton theatre={theatre} />}
      <Advice hovered={hovered} />
    </div>
  );
}
