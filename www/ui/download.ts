// Saving files, and writing CSV and DOT in which text stays text.
import { h } from "./dom";

export function download(name: string, content: string | Blob) {
  const blob = typeof content === "string" ? new Blob([content], { type: "application/octet-stream" }) : content;
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A spreadsheet runs a cell that starts like a formula, so such text gets a leading apostrophe. */
export function toCsv(rows: readonly (readonly (string | number | boolean | undefined)[])[]): string {
  function cell(value: string | number | boolean = "") {
    if (typeof value !== "string") return String(value);
    const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
    return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }
  return rows.map((row) => `${row.map((value) => cell(value)).join(",")}\r\n`).join("");
}

/** A quoted DOT string. Graphviz reads entities in labels, hence `&amp;`. */
export const dotString = (text: string) =>
  `"${text
    .replace(/["\\]/g, "\\$&")
    .replaceAll("&", "&amp;")
    .replace(/\r\n?|\n/g, "\\n")}"`;
