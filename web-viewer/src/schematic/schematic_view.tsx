import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { joinedTo, refittingStatement, removalStatement } from "../plant/joints";
import { capital } from "../plant/words";
import { Grip, notched } from "../session/control";
import type { Visit } from "../session/visit";
import { useVisit } from "../station/context";
import { Gestures } from "./gestures";
import { handleOf } from "./handle";
import { Marks } from "./marks";
import { Picture } from "./picture";
import { Scene, type Placed, type Point } from "./scene";
import type { Viewport } from "./viewport";

const arrows: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** How to work a part by hand. */
function adviceOn(placed: Placed, visit: Visit, gestures: Gestures): string {
  const [{ world }, { part }] = [visit, placed.figure];
  const handle = handleOf(placed, visit);
  const selected = visit.selected.value === part && visit.isNow;
  const carried = selected && !world.schematic.map;
  if (!world.isPresent(part)) return carried && refittingStatement(part, world) ? "Click it to put it back." : "";
  const pins = [...gestures.scene.pins.values()].filter((pin) => pin.placed === placed && gestures.canGrip(pin));
  const advice = [];
  if (handle?.springsBack && handle.isSwitch) advice.push(selected || handle.direct ? "Press it to work it." : "");
  else if (handle?.isSwitch) advice.push(selected ? "Click or drag it to throw it." : "Drag it to throw it.");
  else if (handle) advice.push("Drag it up or down to work it.");
  else if (carried && removalStatement(part, world)) advice.push("Drag it away to take it out.");
  if (pins.some(({ port }) => joinedTo(port, world).length === 0))
    advice.push("Drag a loose end to a port to join them.");
  else if (pins.length > 0) advice.push("Pull a round grip to part its joint.");
  return advice.join(" ");
}

function Advice({ gestures }: { gestures: Gestures }) {
  const visit = useVisit();
  const part = gestures.hovered.value ?? visit.selected.value;
  const placed = part === undefined ? undefined : gestures.scene.figures.get(part);
  const feedback = gestures.feedback.value;
  if (feedback) {
    return (
      <div class="drag-label" data-ready={feedback.ready} style={{ left: feedback.at.x, top: feedback.at.y }}>
        {visit.trying.value && feedback.ready && "What if: "}
        {feedback.words}
        {feedback.share !== undefined && <progress value={feedback.share} />}
      </div>
    );
  }
  if (!placed)
    return (
      <p class="advice">
        {gestures.scene.figures.size > 0
          ? "Select a part to see it and work on it."
          : "This model has nothing to draw."}
      </p>
    );
  return (
    <p class="advice">
      <strong>{capital(visit.world.plant.name(placed.figure.part))}</strong> {adviceOn(placed, visit, gestures)}
    </p>
  );
}

function workByKey(placed: Placed, key: string, visit: Visit) {
  const handle = handleOf(placed, visit);
  const up = key === " " ? handle?.springsBack || !handle?.value : key !== "-";
  if (!handle || (key === " " && !handle.isSwitch)) return;
  if (handle.direct) {
    const grip = new Grip(visit, handle.direct.variable, handle.springsBack);
    grip.move(notched(handle.value || 0, up, handle.direct));
    return grip.release();
  }
  const statement = handle.nudge(up);
  if (statement) visit.perform(statement);
}

/** The plant's picture, to be worked by mouse, touch and keyboard. */
export function SchematicView({ viewport }: { viewport: Viewport }) {
  const visit = useVisit();
  const { world } = visit;
  const element = useRef<HTMLDivElement>(null);
  const scene = useMemo(() => new Scene(world.schematic), [world.schematic]);
  const gestures = useMemo(() => new Gestures(visit, viewport, scene), [visit, viewport]);
  gestures.scene = scene;
  const [focused, setFocused] = useState<string>();
  const selected = visit.selected.value;
  const current = [focused, selected, ...scene.figures.keys()].find(
    (part) => part !== undefined && scene.figures.has(part),
  );

  useLayoutEffect(() => viewport.show(scene.box, scene.schematic.map), [viewport, scene]);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(
      ([entry]) => entry && viewport.resize(entry.contentRect.width, entry.contentRect.height),
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [viewport]);

  useEffect(() => {
    const placed = selected === undefined ? undefined : scene.figureOf(selected);
    if (placed) viewport.reveal(placed.at);
    setFocused(undefined);
  }, [selected]);

  useLayoutEffect(() => {
    if (focused !== undefined)
      element.current?.querySelector<SVGElement>('[tabindex="0"]')?.focus({ preventScroll: true });
  }, [focused]);

  const pointOf = ({ clientX, clientY }: MouseEvent): Point => {
    const { left = 0, top = 0 } = element.current?.getBoundingClientRect() ?? {};
    return { x: clientX - left, y: clientY - top };
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const placed = scene.figures.get((event.target as SVGElement).dataset.part ?? "");
    const arrow = arrows[event.key];
    if (!placed || event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow && event.shiftKey) viewport.pan(-60 * arrow.x, -60 * arrow.y);
    else if (arrow) {
      const next = scene.figureBeyond(placed, arrow) ?? placed;
      viewport.reveal(next.at);
      setFocused(next.figure.part);
    } else if (event.key === "Enter") {
      visit.open(placed.figure.part);
    } else if (event.key === "Escape") {
      gestures.abandon();
      visit.select(undefined);
    } else if ([" ", "+", "=", "-"].includes(event.key)) {
      visit.select(placed.figure.part);
      workByKey(placed, event.key, visit);
    } else return;
    event.preventDefault();
  };

  return (
    <div
      ref={element}
      class="schematic"
      role="application"
      aria-label="Schematic"
      aria-description="The arrow keys go from part to part, Enter opens one, and plus, minus and space work it."
      onKeyDown={onKeyDown}
      onClick={(event) => {
        // Assistive technology clicks with no pointer.
        const { part } = (event.target as SVGElement).dataset;
        if (event.detail === 0 && part !== undefined) visit.select(part);
      }}
      onPointerDown={(event) => {
        if (event.button !== 0) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        gestures.press(event.pointerId, pointOf(event), event.pointerType === "touch");
      }}
      onPointerMove={(event) => gestures.move(event.pointerId, pointOf(event))}
      onPointerUp={(event) => gestures.release(event.pointerId)}
      onPointerCancel={(event) => gestures.abandon(event.pointerId)}
      onPointerLeave={() => (gestures.hovered.value = undefined)}
      onWheel={(event) => {
        event.preventDefault();
        viewport.zoom(
          Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : event.deltaMode ? 0.05 : 0.0015)),
          pointOf(event),
        );
      }}
    >
      <Picture
        scene={scene}
        world={world}
        viewport={viewport}
        animated={visit.isNow ? (visit.live?.running.value ?? false) : visit.replay.playing.value}
      />
      <Marks scene={scene} viewport={viewport} gestures={gestures} current={current} />
      <Advice gestures={gestures} />
    </div>
  );
}
