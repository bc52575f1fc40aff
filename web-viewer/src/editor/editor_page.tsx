import { CircleCheck, CircleX, Download, FolderOpen, RotateCcw, Users } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Mistake } from "#proto/station";
import { capital } from "../plant/words";
import { call } from "../protocol/call";
import { editorAddress } from "../routes";
import { launch } from "../session/launch";
import { reportAs } from "../session/notices";
import { Station } from "../station/station";
import { Brand } from "../widgets/brand";
import { ThemeButton } from "../widgets/buttons";
import { FileButton, saveFile } from "../widgets/files";
import { Busy, Interlude } from "../widgets/interlude";
import { usePageTitle } from "../widgets/page_title";
import { Prose } from "../widgets/prose";
import { CodeView, draftName } from "./code_view";
import { Trial } from "./trial";

const firstDraft = `import hydraulics

/// Fill the tank to one metre, and do not let it run over.
scenario Filling {
  supply: Reservoir(pressure = 2 bar)
  inlet: Valve(opening = 0) label "inlet valve"
  tank: Tank(area = 0.2 m^2, level = 0.2 m)
  outlet: Valve(opening = 0.1) label "outlet valve"
  drain: Drain

  connect supply.a, inlet.a
  connect inlet.b, tank.top
  connect tank.bottom, outlet.a
  connect outlet.b, drain.a

  /// Fill the tank to one metre.
  goal filled: tank.level >= 1 m
}
`;

async function originalOf(scenario: string): Promise<string> {
  if (!scenario) return firstDraft;
  const found = (await call("listScenarios", {})).scenarios.find(({ name }) => name === scenario);
  if (!found) throw new Error(`there is no scenario named ${scenario}`);
  return found.source;
}

function keepDraft(key: string, text: string | undefined) {
  try {
    if (text === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
  } catch {
    reportAs("This draft is not kept by the browser")("it is too large: save it to a file");
  }
}

function Findings({ trial, onChoose }: { trial: Trial; onChoose: (mistake: Mistake) => void }) {
  const [mistakes, failure] = [trial.mistakes.value, trial.failure.value];
  const sound = mistakes.length === 0 && !failure;
  return (
    <section class="findings" aria-label="Mistakes" aria-live="polite">
      {sound && trial.checking.value && <Busy>Checking</Busy>}
      {sound && !trial.checking.value && (
        <p class="calm">
          <CircleCheck /> No mistakes. This version is running.
        </p>
      )}
      {failure && <p class="failure">{failure}</p>}
      {mistakes.map((mistake) => (
        <button onClick={() => onChoose(mistake)}>
          <CircleX />
          {mistake.line > 0 && (
            <strong>
              {mistake.file === draftName ? "Line" : `${mistake.file}, line`} {mistake.line}
            </strong>
          )}
          <span>
            <Prose text={`${capital(mistake.message)}. ${mistake.hint}`} />
          </span>
        </button>
      ))}
    </section>
  );
}

function Workbench({ scenario, original }: { scenario: string; original: string }) {
  const trial = useMemo(() => new Trial(), []);
  const holder = useRef<HTMLDivElement>(null);
  const code = useRef<CodeView>();

  useEffect(() => {
    if (!holder.current) return;
    const key = `draft ${editorAddress(scenario)}`;
    trial.text = localStorage.getItem(key) ?? original;
    trial.run();
    const view = (code.current = new CodeView(holder.current, trial.text, (text) => {
      keepDraft(key, text === original ? undefined : text);
      trial.revise(text);
    }));
    const stopMarking = trial.mistakes.subscribe((mistakes) => view.mark(mistakes));
    const leave = () => trial.end();
    addEventListener("pagehide", leave);
    return () => {
      removeEventListener("pagehide", leave);
      stopMarking();
      leave();
      view.destroy();
    };
  }, []);

  const visit = trial.visit.value;
  const broken = trial.mistakes.value.length > 0;
  return (
    <div class="editor">
      <header class="bar">
        <Brand />
        <h1 class="spring">Model editor</h1>
        <FileButton accept=".isq" onChoose={([file]) => void file?.text().then((text) => code.current?.replace(text))}>
          <FolderOpen /> Open
        </FileButton>
        <button onClick={() => saveFile(scenario ? `${scenario}.isq` : draftName, "text/plain", trial.text)}>
          <Download /> Save
        </button>
        <button
          title="Goes back to the text that you began with. Ctrl+Z undoes that."
          onClick={() => code.current?.replace(original)}
        >
          <RotateCcw /> Revert
        </button>
        <button
          class="primary"
          disabled={broken}
          onClick={() => void launch(trial.model, "instructor").catch(reportAs("The session did not start"))}
        >
          <Users /> Instruct
        </button>
        <ThemeButton />
      </header>
      <div class="source">
        <div ref={holder} class="code" />
        <Findings trial={trial} onChoose={(mistake) => code.current?.goTo(mistake)} />
      </div>
      <div class="preview">
        {visit ? (
          <Station key={visit.session.id} visit={visit} />
        ) : (
          <p class="empty">The model runs here as soon as it has no mistakes.</p>
        )}
      </div>
    </div>
  );
}

export function EditorPage({ scenario }: { scenario: string }) {
  const [original, setOriginal] = useState<string>();
  const [failure, setFailure] = useState<unknown>();
  usePageTitle("Model editor");
  useEffect(() => void originalOf(scenario).then(setOriginal, setFailure), []);
  if (original === undefined) return <Interlude heading="Opening the editor" failure={failure} />;
  return <Workbench scenario={scenario} original={original} />;
}
