import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Gate, useAccess } from "./access/gate";
import type { EditorPage } from "./editor/editor_page";
import { HomePage } from "./home/home_page";
import { unreachable } from "./protocol/call";
import { route, type Route } from "./routes";
import { SessionPage } from "./station/session_page";
import "./style/main.css";
import { Interlude } from "./widgets/interlude";
import { NoticeList } from "./widgets/notice_list";

/** The editor is half of the viewer's code, and trainees never need it. */
function LateEditor({ scenario }: { scenario: string }) {
  const [loaded, setLoaded] = useState<{ EditorPage?: typeof EditorPage }>();
  useEffect(() => void import("./editor/editor_page").then(setLoaded, () => setLoaded({})), []);
  if (loaded?.EditorPage) return <loaded.EditorPage key={scenario} scenario={scenario} />;
  return <Interlude heading="Opening the editor" failure={loaded && unreachable()} />;
}

function Page({ now }: { now: Route }) {
  const { joinToken } = useAccess();
  if (now.page === "home") return <HomePage />;
  if (now.page === "editor") return <LateEditor scenario={now.scenario} />;
  // An invitation decides the role, whatever the address says.
  const place = joinToken ? { ...now.place, role: joinToken.role, body: joinToken.body } : now.place;
  return <SessionPage key={JSON.stringify(now)} place={place} alone={now.alone && !joinToken} />;
}

function Viewer() {
  const now = route.value;
  return (
    <>
      <Gate session={now.page === "session" ? now.place.session : ""}>
        <Page now={now} />
      </Gate>
      <NoticeList />
    </>
  );
}

render(<Viewer />, document.getElementById("viewer") ?? document.body);
