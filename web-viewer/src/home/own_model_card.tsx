import { FileUp, Upload } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Mistake } from "#proto/station";
import { call } from "../protocol/call";
import { isNetworkFile, type Model } from "../session/launch";
import { reportAs } from "../session/notices";
import { FileButton } from "../widgets/files";
import { Busy } from "../widgets/interlude";
import { Prose } from "../widgets/prose";
import { LaunchButtons } from "./launch_buttons";

/** Of several files, the main one is a network, or else the one that no other imports. */
async function sourceOf(chosen: File[]) {
  const read = async (file: File) => ({ name: file.name, content: new Uint8Array(await file.arrayBuffer()) });
  const files = await Promise.all(chosen.map(read));
  const texts = files.map(({ content }) => new TextDecoder().decode(content));
  const unimported = files.filter(({ name }) => !texts.some((text) => text.includes(`import "${name}"`)));
  const main = unimported.find(({ name }) => !isNetworkFile(name)) ?? unimported[0] ?? files[0];
  return { main, imports: files.filter((file) => file !== main) };
}

export function OwnModelCard() {
  const [checked, setChecked] = useState<{ name: string; model: Model; mistakes: Mistake[] } | "busy">();
  const choose = async (files: File[]) => {
    setChecked("busy");
    try {
      const source = await sourceOf(files);
      const { mistakes } = await call("checkSource", source);
      setChecked({ name: source.main?.name ?? "", model: { case: "source", value: source }, mistakes });
    } catch (error) {
      setChecked(undefined);
      reportAs("The file was not read")(error);
    }
  };
  return (
    <article
      class="card own"
      aria-label="Your own plant"
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        event.preventDefault();
        if (event.dataTransfer?.files.length) void choose([...event.dataTransfer.files]);
      }}
    >
      <FileUp class="emblem" />
      <h3>Your own plant</h3>
      <p>
        Drop a model (<code>.isq</code>) with the files that it imports, or an EPANET network (<code>.inp</code>).
      </p>
      {checked === "busy" && <Busy>Checking it</Busy>}
      {typeof checked === "object" && (
        <div role="status">
          <strong>{checked.name}</strong> {checked.mistakes.length > 0 ? "cannot be run:" : "is ready."}
          <ul class="mistakes">
            {checked.mistakes.slice(0, 5).map(({ file, line, message }) => (
              <li>
                {line > 0 && `${file}, line ${line}: `}
                <Prose text={message} />
              </li>
            ))}
          </ul>
        </div>
      )}
      <div class="row">
        {typeof checked === "object" && checked.mistakes.length === 0 && <LaunchButtons model={checked.model} />}
        <FileButton accept=".isq,.inp" multiple onChoose={choose}>
          <Upload /> Choose files
        </FileButton>
      </div>
    </article>
  );
}
