import { FlaskConical, Maximize, PackagePlus, ZoomIn, ZoomOut } from "lucide-preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { SchematicView } from "../schematic/schematic_view";
import { Viewport } from "../schematic/viewport";
import { LateSolids, ViewSwitch, type Lens } from "../solids/late_solids";
import { IconButton } from "../widgets/buttons";
import { Banners } from "./banners";
import { BodySwitch } from "./body_switch";
import { useVisit } from "./context";
import { Palette } from "./palette";
import { RunningActions } from "./running_actions";
import { StatusLine } from "./status_line";

export function Stage() {
  const visit = useVisit();
  const viewport = useMemo(() => new Viewport(), [visit]);
  const [adding, setAdding] = useState(false);
  const [flat, setFlat] = useState(false);
  const camera = useRef<Lens>(null);
  const hasSolids = !!visit.present.schematic.scene?.forms.length;
  const solid = hasSolids && !flat;
  const lens = () => (solid ? camera.current : viewport);
  const trying = visit.trying.value && visit.isNow;
  return (
    <main class="stage" data-trying={trying}>
      <div class="stage-head">
        <StatusLine />
        {visit.crew.taken === undefined && <BodySwitch />}
        {hasSolids && <ViewSwitch flat={flat} onChange={setFlat} />}
        {visit.isNow && visit.asks("what if") && (
          <button
            aria-pressed={trying}
            title="Try actions on a copy of the plant"
            onClick={() => (visit.trying.value = !trying)}
          >
            <FlaskConical /> What if
          </button>
        )}
        {visit.isNow && visit.present.plant.description.partTypes.length > 0 && (
          <button onClick={() => setAdding(true)}>
            <PackagePlus /> Add a part
          </button>
        )}
      </div>
      <div class="stage-body">
        {solid ? <LateSolids lens={camera} onFailure={() => setFlat(true)} /> : <SchematicView viewport={viewport} />}
        <Banners />
        <RunningActions />
        <div class="zoom" role="group" aria-label="Zoom">
          <IconButton icon={ZoomIn} label="Zoom in" onClick={() => lens()?.zoom(1.4)} />
          <IconButton icon={ZoomOut} label="Zoom out" onClick={() => lens()?.zoom(1 / 1.4)} />
          <IconButton icon={Maximize} label="Show the whole plant" onClick={() => lens()?.fit()} />
        </div>
      </div>
      {adding && <Palette onClose={() => setAdding(false)} />}
    </main>
  );
}
