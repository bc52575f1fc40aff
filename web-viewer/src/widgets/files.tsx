import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";

interface Props {
  accept: string;
  multiple?: boolean;
  onChoose: (files: File[]) => void;
  children: ComponentChildren;
}

export function FileButton({ accept, multiple, onChoose, children }: Props) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button onClick={() => input.current?.click()}>{children}</button>
      <input
        ref={input}
        type="file"
        hidden
        accept={accept}
        multiple={multiple}
        onChange={({ currentTarget }) => {
          const files = [...(currentTarget.files ?? [])];
          currentTarget.value = "";
          if (files.length > 0) onChoose(files);
        }}
      />
    </>
  );
}

export function saveFile(name: string, type: string, content: string) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
