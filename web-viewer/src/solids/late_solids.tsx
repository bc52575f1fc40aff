import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import { reportAs } from "../session/notices";
import type { SolidView } from "./solid_view";

/** What the zoom buttons work. */
export interface Lens {
  zoom(factor: number): void;
  fit(): void;
}

/** The 3D view is larger than the rest of the viewer, and most plants never need it. */
export function LateSolids({ lens, onFailure }: { lens: RefObject<Lens>; onFailure: () => void }) {
  const [loaded, setLoaded] = useState<{ SolidView: typeof SolidView }>();
  const fail = (error: unknown) => {
    reportAs("The 3D view cannot be shown")(error);
    onFailure();
  };
  useEffect(() => void import("./solid_view").then(setLoaded, fail), []);
  return loaded ? <loaded.SolidView lens={lens} onFailure={fail} /> : null;
}

export function ViewSwitch({ flat, onChange }: { flat: boolean; onChange: (flat: boolean) => void }) {
  return (
    <div class="bodies view-switch" role="group" aria-label="View">
      <button aria-pressed={!flat} onClick={() => onChange(false)}>
        3D
      </button>
      <button aria-pressed={flat} onClick={() => onChange(true)}>
        Schematic
      </button>
    </div>
  );
}
