import { ChevronDown, ChevronUp } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useVisit } from "../station/context";
import { Scrubber } from "./scrubber";
import { LatestEntry, Timeline } from "./timeline";
import { Trends } from "./trends";

// Captions are hard to read in a drawing that is smaller than this.
const leastScale = 0.8;

/** The records under the schematic. They start folded if the drawing needs their room. */
export function Dock() {
  const { terms, present } = useVisit();
  const [open, setOpen] = useState(true);
  const fold = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    const { box, map } = present.schematic;
    const room = fold.current?.closest(".station")?.querySelector(".schematic");
    // An upright screen has no such button, and nothing to gain.
    if (room && box && !map && fold.current?.offsetParent) setOpen(room.clientHeight >= leastScale * box.height);
  }, []);
  return (
    <>
      {terms.stored && (
        <div class="transport">
          <Scrubber />
          {!open && <LatestEntry />}
          <button ref={fold} class="quiet fold" aria-expanded={open} onClick={() => setOpen(!open)}>
            Trends and timeline {open ? <ChevronDown /> : <ChevronUp />}
          </button>
        </div>
      )}
      {open && (
        <div class="dock">
          <Trends />
          <Timeline />
        </div>
      )}
    </>
  );
}
