// What lies over the drawing: something to focus for each part, grips on ports, and signs at hazards.

import { canJoin, joinedTo } from "../plant/joints";
import { capital, inWords } from "../plant/words";
import type { World } from "../session/world";
import { useVisit } from "../station/context";
import type { Gestures } from "./gestures";
import { handleOf } from "./handle";
import { middle, within, type Box, type Placed, type Point, type Scene } from "./scene";
import type { Viewport } from "./viewport";

// With more figures than this, only those in use get an element.
const mostMarked = 200;
const mostSigns = 60;
const padding = 4;

interface Props {
  scene: Scene;
  viewport: Viewport;
  gestures: Gestures;
  /** The part that the Tab key stops at. */
  current: string | undefined;
}

function screenBox(placed: Placed, { scene, viewport }: Props): Box {
  const { scale, size } = viewport.view.value;
  const box = scene.boxOf(placed, size);
  const { x, y } = viewport.toScreen(box);
  return {
    x: x - padding,
    y: y - padding,
    width: box.width * scale + 2 * padding,
    height: box.height * scale + 2 * padding,
  };
}

/** What the symbol shows, for those who cannot see it. */
function stateInWords({ figure: { part }, symbol }: Placed, world: World): string {
  if (!world.isPresent(part)) return "taken out";
  const handle = within(part, symbol.handle);
  const position = world.value(handle) ? [`${inWords(symbol.handle)}: ${world.shown(handle)}`] : [];
  return [...world.modes(part).map(inWords), ...position].join(", ");
}

function PartMark(props: Props & { placed: Placed }) {
  const { placed, viewport, gestures, current } = props;
  const visit = useVisit();
  const { part, course } = placed.figure;
  const [box, selected, out] = [screenBox(placed, props), visit.selected.value === part, !visit.world.isPresent(part)];
  const hovered = gestures.hovered.value === part;
  const line = course.map((point) => viewport.toScreen(point)).map(({ x, y }) => `${x},${y}`);
  return (
    <g
      class="part-mark"
      data-hovered={hovered}
      data-out={out}
      data-workable={hovered && handleOf(placed, visit) !== undefined}
    >
      {line.length > 0 && (selected || hovered) && <polyline points={line.join(" ")} />}
      <rect
        {...box}
        rx={8}
        role="button"
        tabindex={current === part ? 0 : -1}
        data-part={part}
        aria-label={capital(visit.world.plant.name(part))}
        aria-description={stateInWords(placed, visit.world)}
        aria-pressed={selected}
      />
      {out && !props.scene.schematic.map && (
        <text x={middle(box).x} y={middle(box).y}>
          Taken out
        </text>
      )}
    </g>
  );
}

function PortMarks({ scene, viewport, gestures }: Props) {
  const { world, selected } = useVisit();
  const { size } = viewport.view.value;
  const carried = gestures.feedback.value?.port;
  if (scene.schematic.map) return null;
  return (
    <>
      {[...scene.pins.values()].map((pin) => {
        const { part } = pin.placed.figure;
        if (!world.isPresent(part) || !world.ports.has(pin.port)) return null;
        const loose = joinedTo(pin.port, world).length === 0;
        const target = carried !== undefined && canJoin(carried, pin.port, world);
        const offered = (part === selected.value || part === gestures.hovered.value) && gestures.canGrip(pin);
        const { x, y } = viewport.toScreen(scene.pinAt(pin, size));
        const look = target ? "target" : loose ? "loose" : offered ? "grip" : "joined";
        return (
          <circle
            key={pin.port}
            class="port-mark"
            cx={x}
            cy={y}
            r={target ? 9 : 5.5}
            data-port={pin.port}
            data-look={look}
          >
            <title>{`${capital(world.plant.name(pin.port))}${loose ? ", not joined" : ""}`}</title>
          </circle>
        );
      })}
    </>
  );
}

function HazardSigns(props: Props) {
  const { world } = useVisit();
  const hazards = world.situation.value.processes.filter(({ hazard }) => hazard).slice(0, mostSigns);
  const figures = new Set(hazards.flatMap(({ participants }) => props.scene.figureOf(participants[0] ?? "") ?? []));
  return (
    <>
      {[...figures].map((placed) => {
        const { x, y, width } = screenBox(placed, props);
        return (
          <g key={placed.figure.part} class="hazard-sign" transform={`translate(${x + width} ${y - 4})`}>
            <path d="M0-11 12 10H-12Z" />
            <path d="M0-3V3M0 6.5v.1" />
          </g>
        );
      })}
    </>
  );
}

function Tether({ from, to }: { from: Point; to: Point }) {
  return (
    <g class="tether">
      <line x1={from.x} y1={from.y} x2={to.x} y2={to.y} />
      <circle cx={to.x} cy={to.y} r={6} />
    </g>
  );
}

export function Marks(props: Props) {
  const { scene, gestures, current } = props;
  const { selected } = useVisit();
  const feedback = gestures.feedback.value;
  const inUse = new Set([current, selected.value, gestures.hovered.value]);
  const few = scene.figures.size <= mostMarked;
  const marked = few
    ? [...scene.figures.values()]
    : [...inUse].flatMap((part) => (part !== undefined && scene.figures.get(part)) || []);
  return (
    <svg class="marks">
      {marked.map((placed) => (
        <PartMark key={placed.figure.part} {...props} placed={placed} />
      ))}
      <g aria-hidden="true">
        <PortMarks {...props} />
        <HazardSigns {...props} />
        {feedback?.from && <Tether from={feedback.from} to={feedback.at} />}
      </g>
    </svg>
  );
}
