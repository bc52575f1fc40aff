import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface Props {
  heading: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ heading, aside, children }: Props) {
  return (
    <section class="section" aria-label={heading}>
      <header>
        <h3>{heading}</h3>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** A section that is closed until somebody wants it, and costs nothing until then. */
export function Fold({ heading, children }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <details class="section" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{heading}</summary>
      {open && children}
    </details>
  );
}
