// The server's explanations name things as the model does, and give times in seconds. A trainee knows them by their
// labels, and by the page's clock.

import { processPhrase } from "./paraphrase";
import type { Plant } from "./plant";
import { clockTime } from "./quantities";
import { capital, splitOutside } from "./words";

const segment = String.raw`[\p{L}_][\p{L}\d_]*(?:\[(?:"(?:[^"\\]|\\.)*"|\d+)\])*`;
// A path, with the gloss that may follow it.
const path = new RegExp(String.raw`(?<![\p{L}\d_])(${segment}(?:\.${segment})*)(?: \(([^()]*)\))?`, "gu");
const process = /(?<![\p{L}\d_])(\p{Lu}[\p{L}\d_]*)\(([^()]*)\)/gu;
const time = /\b([Aa]t|since|until|from) (\d+(?:\.\d+)?) s\b(?![/*^])(?: to (\d+(?:\.\d+)?) s\b)?/g;

function renamed(text: string, plant: Plant): string {
  return text.replace(path, (whole, name: string, gloss?: string) => {
    const part = plant.partOf(name);
    // A bare word may be plain English, even if a part has that name.
    if (!part || !(/[._[]/.test(name) || gloss === part.label)) return whole;
    return plant.name(name) + (gloss && gloss !== part.label ? ` (${gloss})` : "");
  });
}

function retoldWords(text: string, plant: Plant): string {
  const timed = text.replace(
    time,
    (_, word: string, start: string, end?: string) =>
      `${word} ${clockTime(Number(start))}${end ? ` to ${clockTime(Number(end))}` : ""}`,
  );
  const pieces = timed.split(process);
  return pieces
    .map((piece, index) => {
      if (index % 3 === 0) return renamed(piece, plant);
      return index % 3 === 1 ? processPhrase(piece, splitOutside(pieces[index + 1] ?? "", ","), plant) : "";
    })
    .join("");
}

/** What stands between backticks is the model's own text, and is left alone. */
export function retold(text: string, plant: Plant): string {
  const pieces = text.split(/(`[^`\n]+`)/);
  return capital(pieces.map((piece, index) => (index % 2 ? piece : retoldWords(piece, plant))).join(""));
}
