// The table's columns: which variables the run has, which of them change, and which the user pins, hides or watches.
import type { Value } from "#wasm";
import { button, checkbox, iconButton, popover, textField } from "../../ui/controls";
import { h, prose, refill } from "../../ui/dom";
import type { Context } from "../view";
import type { RunNode } from "./tree";
import { Watch } from "./watches";
import { FEW_INPUTS } from "./words";

export interface Column {
  name: string;
  /** The most characters in a value. */
  length: number;
  changes: boolean;
  isPinned: boolean;
  at(node: RunNode): Value | undefined;
}

/** With no more variables than this, all are in sight, and their order is left alone. */
const FEW = 8;
const MOST_LISTED = 300;

const longest = (path: readonly RunNode[], at: Column["at"]) =>
  path.reduce((most, node) => Math.max(most, String(at(node) ?? "").length), 1);

export class Columns {
  private found = new Map<string, { length: number; changes: boolean }>();
  /** The last node that `found` has taken in. */
  private last?: RunNode;
  private readonly pinned = new Set<string>();
  private readonly hidden = new Set<string>();
  private watches: Watch[] = [];
  private readonly list = h("div", { class: "stack trace-variables" });
  readonly control = popover(
    button("Variables", () => {}, { icon: "eye", kind: "quiet" }),
    () => this.fillList(),
  );

  constructor(
    private readonly context: Context,
    private readonly onChange: () => void,
  ) {
    const linked = context.takeFromLink("watches");
    const expressions = Array.isArray(linked) ? linked.filter((one) => typeof one === "string") : [];
    this.watches = expressions.slice(0, MOST_LISTED).map((expression) => new Watch(context, expression));
    context.saveInLink("watches", () => this.watches.map(({ expression }) => expression));
  }

  of(path: readonly RunNode[]): Column[] {
    this.takeIn(path);
    const watched = this.watches.map((watch) => {
      watch.cover(path).then((isNews) => isNews && this.changed());
      const at = (node: RunNode) => watch.at(node);
      return { name: watch.expression, length: longest(path, at), changes: true, isPinned: true, at };
    });
    const variables = [...this.found]
      .filter(([name]) => !this.hidden.has(name))
      .map(([name, facts]) => {
        return {
          name,
          ...facts,
          isPinned: this.pinned.has(name),
          at: (node: RunNode) => node.frame.state.values[name],
        };
      });
    const rank = (column: Column) => (column.isPinned ? 0 : column.changes || variables.length <= FEW ? 1 : 2);
    return [...watched, ...[...this.inputsOf(path), ...variables].sort((a, b) => rank(a) - rank(b))];
  }

  /** Many inputs do not fit in a step's words, so those that the selected property names get a column. */
  private inputsOf(path: readonly RunNode[]): Column[] {
    const inputs = Object.keys(path[1]?.frame.step?.inputs ?? {});
    const named = new Set(this.context.property?.text.match(/[\w$#.]+(\[\d+\])*/g));
    return inputs
      .filter((name) => inputs.length > FEW_INPUTS && named.has(name))
      .map((name) => {
        const at = (node: RunNode) => node.frame.step?.inputs?.[name];
        return { name, length: longest(path, at), changes: true, isPinned: this.pinned.has(name), at };
      });
  }

  togglePin(name: string) {
    if (!this.pinned.delete(name)) this.pinned.add(name);
    this.changed();
  }

  private takeIn(path: readonly RunNode[]) {
    const isLonger = this.last !== undefined && path[this.last.depth] === this.last;
    if (!isLonger) this.found = new Map();
    for (const { frame, parent } of path.slice(isLonger && this.last ? this.last.depth + 1 : 0)) {
      for (const [name, value] of Object.entries(frame.state.values)) {
        if (parent?.frame.state.values[name] === value) continue;
        const length = Math.max(this.found.get(name)?.length ?? 0, String(value).length);
        this.found.set(name, { length, changes: parent !== undefined });
      }
    }
    this.last = path.at(-1);
  }

  private changed() {
    this.onChange();
    if (this.list.checkVisibility()) this.fillList();
  }

  private setWatches(watches: Watch[]) {
    this.watches = watches;
    this.changed();
  }

  private hide(names: Iterable<string>) {
    this.hidden.clear();
    for (const name of [...names]) this.hidden.add(name);
    this.changed();
  }

  private fillList() {
    const names = [...this.found.keys()];
    const watchRow = (watch: Watch) => [
      h(
        "div",
        { class: "trace-variable" },
        h("code", {}, watch.expression),
        iconButton("trash", `Stop watching ${watch.expression}`, () =>
          this.setWatches(this.watches.filter((other) => other !== watch)),
        ),
      ),
      watch.error && h("p", { class: "small trace-error" }, prose(watch.error)),
    ];
    const variableRow = (name: string) => {
      const pin = iconButton("pin", `Pin ${name}`, () => this.togglePin(name));
      pin.setAttribute("aria-pressed", String(this.pinned.has(name)));
      const show = (isShown: boolean) =>
        this.hide([...this.hidden, name].filter((other) => !isShown || other !== name));
      return h("div", { class: "trace-variable" }, checkbox(name, !this.hidden.has(name), show), pin);
    };
    const add = (text: string) =>
      text.trim() && this.setWatches([...this.watches, new Watch(this.context, text.trim())]);
    refill(
      this.list,
      // Refilling the list inside the box's own event would remove the box while it loses the focus.
      textField("Watch", "", (text) => setTimeout(add, 0, text), "an expression"),
      h(
        "div",
        { class: "trace-keys" },
        button("Show all", () => this.hide([])),
        button("Only those that change", () => this.hide(names.filter((name) => !this.found.get(name)?.changes))),
      ),
      h("div", {}, this.watches.map(watchRow), names.slice(0, MOST_LISTED).map(variableRow)),
    );
    return this.list;
  }
}
