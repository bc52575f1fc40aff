// The model's names and the server's messages, as plain English.

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** `SuddenDecompression` is "sudden decompression", `seat_wear` is "seat wear", and `link["P-7"]` is "link P-7". */
export function inWords(name: string): string {
  return name
    .split(/\[("(?:[^"\\]|\\.)*"|[^\]]*)\]/)
    .map((piece, index) => {
      if (index % 2) return ` ${piece.replace(/^"|"$/g, "").replace(/\\(.)/g, "$1")}`;
      return piece
        .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
        .replace(/[_.]/g, " ")
        .toLowerCase();
    })
    .join("")
    .trim();
}

export const title = (name: string) => capital(inWords(name));

export const firstSentence = (doc: string) => doc.replace(/\s+/g, " ").split(/(?<=\.) /)[0] ?? "";

/** Splits at a separator wherever that is outside quotes and brackets. */
export function splitOutside(text: string, separators: string): string[] {
  const pieces: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"|[^]/g)) {
    if ("([{".includes(token)) depth++;
    else if (")]}".includes(token)) depth--;
    else if (depth === 0 && separators.includes(token)) {
      pieces.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...pieces, text.slice(start)].map((piece) => piece.trim()).filter(Boolean);
}

/** The cause of a failure, without the place and the excerpt of statements that the user never saw. */
export function complaint(error: unknown): string {
  const message = typeof error === "object" && error && "message" in error ? String(error.message) : String(error);
  const lines = message.split("\n").filter((line) => line.trim() && !/^\s*\d*\s\|/.test(line));
  const text = lines.map((line) => line.replace(/^\S+:\d+:\d+: /, "")).join("\n");
  return capital(text) + (/[\p{L}\d`)]$/u.test(text) ? "." : "");
}
