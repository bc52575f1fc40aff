import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { EditorPage } from "./editor/editor_page";
import { HomePage } from "./home/home_page";
import { unreachable } from "./protocol/call";
import { route } from "./routes";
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

function Viewer() {
  const now = route.value;
  return (
    <>
      {now.page === "home" && <HomePage />}
      {now.page === "editor" && <LateEditor scenario={now.scenario} />}
      {now.page === "session" && <SessionPage key={JSON.stringify(now)} place={now.place} alone={now.alone} />}
      <NoticeList />
    </>
  );
}

render(<Viewer />, document.getElementById("viewer") ?? document.body);
