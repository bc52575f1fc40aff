import { ChevronDown, ChevronUp } from "lucide-preact";
import { useState } from "preact/hooks";
import { useVisit } from "../station/context";
import { IconButton } from "../widgets/buttons";
import { Scrubber } from "./scrubber";
import { Timeline } from "./timeline";
import { Trends } from "./trends";

export function Dock() {
  const { terms } = useVisit();
  const [open, setOpen] = useState(true);
  return (
    <>
      {terms.stored && (
        <div class="transport">
          <Scrubber />
          <IconButton
            icon={open ? ChevronDown : ChevronUp}
            class="icon fold"
            label="Trends and timeline"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          />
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
