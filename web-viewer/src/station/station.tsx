import { Dock } from "../records/dock";
import type { Visit } from "../session/visit";
import { VisitContext } from "./context";
import { SidePanel } from "./side_panel";
import { Stage } from "./stage";
import { TopBar } from "./top_bar";

/** One person's place at a session. Each role has the same one, with what that role may do and see. */
export function Station({ visit }: { visit: Visit }) {
  return (
    <VisitContext.Provider value={visit}>
      <div class="station-frame">
        <div class="station">
          <TopBar />
          <Stage />
          <SidePanel />
          <Dock />
        </div>
      </div>
    </VisitContext.Provider>
  );
}
