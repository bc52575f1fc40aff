import type { TargetedSubmitEvent } from "preact";

/** A handler for `onSubmit` that is given the form's fields by name, trimmed. */
export function submitted(handle: (field: (name: string) => string, form: HTMLFormElement) => void) {
  return (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    handle((name) => String(fields.get(name) ?? "").trim(), event.currentTarget);
  };
}
