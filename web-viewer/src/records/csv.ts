import { saveFile } from "../widgets/files";

/** A spreadsheet runs a cell that begins like a formula, quoted or not, unless an apostrophe goes before it. */
function cell(value: string | number): string {
  if (typeof value === "number") return Number.isFinite(value) ? String(value) : "";
  const inert = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/.test(value) ? `'${value}` : value;
  return `"${inert.replaceAll('"', '""')}"`;
}

export function saveCsv(name: string, rows: (string | number)[][]) {
  // Without the byte-order mark, Excel does not take the file for UTF-8.
  saveFile(name, "text/csv", `\uFEFF${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`);
}
