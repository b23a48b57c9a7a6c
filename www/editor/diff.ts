// The difference between two texts: as changes for the editor, and as a block of removed and added lines.
import { presentableDiff } from "@codemirror/merge";
import { Text } from "@codemirror/state";
import { type Child, h } from "../ui/dom";

export interface Change {
  from: number;
  to: number;
  insert: string;
}

const differences = (before: string, after: string) => presentableDiff(before, after, { scanLimit: 5000, timeout: 30 });

export const changesBetween = (before: string, after: string): Change[] =>
  differences(before, after).map(({ fromA, toA, fromB, toB }) => ({
    from: fromA,
    to: toA,
    insert: after.slice(fromB, toB),
  }));

/** The lines from `first` to `last`, with the changed ranges in them marked. */
function rows(text: Text, ranges: [number, number][], tag: "del" | "ins", first: number, last: number) {
  return Array.from({ length: last - first + 1 }, (_, offset) => {
    const line = text.line(first + offset);
    const parts: Child[] = [];
    let at = line.from + line.text.search(/\S|$/);
    for (const range of ranges) {
      const [from, to] = [Math.max(at, range[0]), Math.min(line.to, range[1])];
      if (from >= to) continue;
      parts.push(text.sliceString(at, from), h(tag, {}, text.sliceString(from, to)));
      at = to;
    }
    const gutter = h("span", { class: "diff-number" }, `${line.number} ${tag === "del" ? "−" : "+"}`);
    return h("div", { class: `diff-${tag}` }, gutter, h("span", {}, parts, text.sliceString(at, line.to)));
  });
}

/** Only the lines that differ, with their numbers. */
export function diffBlock(before: string, after: string): HTMLElement {
  const [a, b] = [Text.of(before.split("\n")), Text.of(after.split("\n"))];
  const found = differences(before, after);
  const hunks: { a: [number, number]; b: [number, number] }[] = [];
  for (const { fromA, toA, fromB, toB } of found) {
    const [lastA, lastB, previous] = [a.lineAt(toA).number, b.lineAt(toB).number, hunks.at(-1)];
    if (previous && previous.a[1] >= a.lineAt(fromA).number) [previous.a[1], previous.b[1]] = [lastA, lastB];
    else hunks.push({ a: [a.lineAt(fromA).number, lastA], b: [b.lineAt(fromB).number, lastB] });
  }
  const removed = found.map(({ fromA, toA }): [number, number] => [fromA, toA]);
  const added = found.map(({ fromB, toB }): [number, number] => [fromB, toB]);
  const lines = hunks.map((hunk) => {
    // Where whole lines come or go, the line at one end of the hunk is the same on both sides.
    for (const [end, step] of [
      [0, 1],
      [1, -1],
    ]) {
      const isLeft = hunk.a[0] <= hunk.a[1] && hunk.b[0] <= hunk.b[1];
      if (isLeft && a.line(hunk.a[end]).text === b.line(hunk.b[end]).text)
        for (const side of [hunk.a, hunk.b]) side[end] += step;
    }
    return [rows(a, removed, "del", ...hunk.a), rows(b, added, "ins", ...hunk.b)];
  });
  return h("div", { class: "diff" }, lines);
}
