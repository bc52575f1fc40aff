import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import type { Mistake } from "#proto/station";
import { isqsLanguage } from "./language";

export const draftName = "model.isq";

/** The text of a model, with its mistakes marked. */
export class CodeView {
  private readonly view: EditorView;

  constructor(parent: HTMLElement, doc: string, onChange: (text: string) => void) {
    const extensions = [
      lintGutter(),
      lineNumbers(),
      history(),
      highlightActiveLine(),
      bracketMatching(),
      isqsLanguage,
      EditorView.lineWrapping,
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "Model" }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && onChange(state.doc.toString())),
    ];
    this.view = new EditorView({ parent, doc, extensions });
  }

  /** This can be undone, as typing can. */
  replace(text: string) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
  }

  mark(mistakes: Mistake[]) {
    const diagnostics = mistakes.map((mistake) => ({
      ...this.rangeOf(mistake),
      severity: "error" as const,
      message: `${mistake.message}\n${mistake.hint}`.trim(),
    }));
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  goTo(mistake: Mistake) {
    const { from, to } = this.rangeOf(mistake);
    this.view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
    this.view.focus();
  }

  destroy() {
    this.view.destroy();
  }

  /** The server counts characters, and CodeMirror counts UTF-16 units. */
  private rangeOf({ file, line, column, length }: Mistake) {
    const { doc } = this.view.state;
    if (file !== draftName || line < 1) return { from: 0, to: 0 };
    const { from, text } = doc.line(Math.min(line, doc.lines));
    const offset = (characters: number) => from + [...text].slice(0, Math.max(characters, 0)).join("").length;
    return { from: offset(column - 1), to: offset(column - 1 + length) };
  }
}
