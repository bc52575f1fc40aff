import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./buttons";

interface Props {
  heading: string;
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog({ heading, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing it gives the focus back to what opened it.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-label={heading} onCancel={onClose}>
      <h2>{heading}</h2>
      {children}
      <IconButton icon={X} class="icon close" label="Close" onClick={onClose} />
    </dialog>
  );
}

export function Confirmation({
  heading,
  onClose,
  children,
  verb,
  onConfirm,
}: Props & { verb: string; onConfirm: () => void }) {
  return (
    <Dialog heading={heading} onClose={onClose}>
      <p>{children}</p>
      <div class="row end">
        <button onClick={onClose}>Keep it</button>
        <button class="primary danger" onClick={() => (onClose(), onConfirm())}>
          {verb}
        </button>
      </div>
    </Dialog>
  );
}
