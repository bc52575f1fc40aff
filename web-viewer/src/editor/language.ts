// Colours the isqs language. Few of its words are reserved, so most are keywords only at the start of a line.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const words = (list: string) => new Set(list.split(/\s+/));

const anywhere = words(
  "and or not if then else for in is when implies always eventually extends until within over to by unless label landmarks",
);
const leading =
  words(`import const function enum connector part scenario process hazard relation rule action potential flow
  parameter discrete input fault var let sensor total port absent initial connect disconnect reconnect add remove tell
  retract mode region after every on entry exit setup script invariant goal property role does sees asks plays says requires
  ensures prepare wait ramp hold start together race atomic choose while return try finally fail assert emit score finish
  resource uses as symbol solids at`);

const language = StreamLanguage.define<{ inComment: boolean }>({
  startState: () => ({ inComment: false }),
  languageData: { commentTokens: { line: "//" } },
  token(stream, state) {
    if (state.inComment || stream.match("/*")) {
      state.inComment = !stream.match(/.*?\*\//);
      if (state.inComment) stream.skipToEnd();
      return "comment";
    }
    if (stream.match(/\/\/.*/)) return "comment";
    if (stream.match(/"(?:[^"\\]|\\.)*"?/)) return "string";
    if (stream.match(/\d+(\.\d+)?(e[-+]?\d+)?/)) return "number";
    const isFirst = /(^|[{;])\s*$/.test(stream.string.slice(0, stream.pos));
    if (!stream.match(/[\p{L}_][\p{L}\d_]*/u)) {
      stream.next();
      return null;
    }
    const word = stream.current();
    if (word === "true" || word === "false") return "number";
    if (anywhere.has(word) || (isFirst && leading.has(word) && !stream.match(/\s*[:=.(]/, false))) return "keyword";
    return /^\p{Lu}\p{Ll}./u.test(word) ? "typeName" : null;
  },
});

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
  { tag: tags.keyword, color: "var(--trial)", fontWeight: "600" },
  { tag: tags.string, color: "var(--good)" },
  { tag: tags.number, color: "var(--warning)" },
  { tag: tags.typeName, color: "var(--accent-text)" },
]);

export const isqsLanguage = [language, syntaxHighlighting(colours)];
