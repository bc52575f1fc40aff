import { ClipboardList, GraduationCap, MessageCircleQuestion, Users, Wrench } from "lucide-preact";
import { CrewPanel } from "../crew/crew_panel";
import { InstructorPanel } from "../instructor/instructor_panel";
import { AskPanel } from "../panels/ask_panel";
import { PartPanel } from "../panels/part_panel";
import { TaskPanel } from "../panels/task_panel";
import { useVisit } from "./context";

const panels = [
  { id: "task", name: "Task", Icon: ClipboardList, Content: TaskPanel },
  { id: "crew", name: "Crew", Icon: Users, Content: CrewPanel },
  { id: "part", name: "Parts", Icon: Wrench, Content: PartPanel },
  { id: "ask", name: "Ask", Icon: MessageCircleQuestion, Content: AskPanel },
  { id: "instruct", name: "Instructor", Icon: GraduationCap, Content: InstructorPanel },
] as const;

function backToSchematic({ key, target, currentTarget }: KeyboardEvent & { currentTarget: HTMLElement }) {
  if (key !== "Escape" || (target as Element).closest("dialog")) return;
  currentTarget.parentElement?.querySelector<SVGElement>(':is(.schematic, .solids) [tabindex="0"]')?.focus();
}

export function SidePanel() {
  const { panel, live, instructs, present, selected, crew } = useVisit();
  const offered = {
    task: true,
    crew: crew.members.length,
    part: true,
    ask: live && present.plant.role?.asks.length,
    instruct: live && instructs,
  };
  const tabs = panels.filter(({ id }) => offered[id]);
  const open = tabs.find(({ id }) => id === panel.value) ?? panels[0];

  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[event.key];
    const next = step && event.currentTarget.children[(tabs.indexOf(open) + step) % tabs.length];
    if (!(next instanceof HTMLElement)) return;
    next.focus();
    next.click();
  };
  return (
    <aside class="side" onKeyDown={backToSchematic}>
      <div role="tablist" onKeyDown={onKeyDown}>
        {tabs.map(({ id, name, Icon }) => (
          <button
            key={id}
            role="tab"
            aria-selected={id === open.id}
            tabIndex={id === open.id ? 0 : -1}
            onClick={() => (panel.value = id)}
          >
            <Icon /> {name}
          </button>
        ))}
      </div>
      <div key={open.id === "part" ? `part ${selected.value}` : open.id} role="tabpanel" aria-label={open.name}>
        <open.Content />
      </div>
    </aside>
  );
}
