// Each subformula of the selected property, with its truth at the cursor.
import type { PropertyView, TruthView } from "#wasm";
import { badge, type Tone } from "../../ui/controls";
import { fill, h } from "../../ui/dom";
import { shorten } from "../../ui/format";
import type { Context } from "../view";
import type { Run } from "./run";
import { partWords } from "./words";

const MOST_PARTS = 80;
/** A run of more states keeps the engine from the next step, so it is asked about only after a rest. */
const LONG_RUN = 1000;
const REST_MS = 300;
const LOOKS: Record<TruthView, [words: string, tone: Tone]> = {
  true: ["true", "holds"],
  false: ["false", "fails"],
  some: ["open", "muted"],
  unknown: ["open", "muted"],
};

export class Truth {
  readonly element = h("section", { class: "trace-truth", "aria-label": "Subformulas", tabindex: 0, hidden: true });
  /** The last answer, and what it is about. Its rows go with the whole run, or there is one for the cursor. */
  private known?: { about: unknown[]; rows: TruthView[][] };
  private isAsking = false;
  private resting?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly context: Context,
    private readonly run: Run,
  ) {}

  render(hasRested = false) {
    clearTimeout(this.resting);
    const { property } = this.context;
    const { path, loop, node } = this.run;
    this.element.hidden = !property?.formula.length;
    if (!property?.formula.length || !node) return;
    // A CTL formula or an invariant is true of a state, and any other of the run from there on.
    const isOfRun = !["ctl", "invar"].includes(property.kind);
    const about = isOfRun ? [property, path, loop] : [property, node];
    if (about.every((fact, index) => fact === this.known?.about[index])) {
      this.list(property, this.known?.rows[isOfRun ? node.depth : 0] ?? [], isOfRun);
    } else if (isOfRun && path.length > LONG_RUN && !hasRested) {
      this.list(property, [], isOfRun);
      this.resting = setTimeout(() => this.element.isConnected && this.render(true), REST_MS);
    } else this.ask(about, isOfRun);
  }

  /** One question at a time, so that stepping never queues up work. */
  private async ask(about: unknown[], isOfRun: boolean) {
    if (this.isAsking) return;
    const { path, loop, at } = this.run;
    const states = (isOfRun ? path : [path[at]]).map(({ frame }) => frame.state.key);
    const taken = isOfRun ? [...path.slice(1).map(({ frame }) => frame.step), loop?.step] : [];
    const steps = taken.map((step) => step?.key ?? null);
    const loopTo = isOfRun ? loop?.to.depth : undefined;
    const property = this.context.propertyIndex;
    const command = { topic: "check", ask: "along", property, states, steps, loopTo } as const;
    this.isAsking = true;
    this.known = { about, rows: (await this.context.ask(command, { onError() {} })) ?? [] };
    this.isAsking = false;
    this.render();
  }

  private list({ formula }: PropertyView, row: readonly TruthView[], isOfRun: boolean) {
    const { evidence, node } = this.run;
    const isOurs = evidence === this.context.evidence && node?.evidenceNode !== undefined;
    const { refutes = [], satisfies = [] } = (isOurs && evidence?.states[node.evidenceNode as number]) || {};
    const depths = [0];
    const items = formula.slice(0, MOST_PARTS).map((part) => {
      const { id, operands } = part;
      for (const operand of operands) depths[operand] = depths[id] + 1;
      const told = refutes.includes(id) ? "false" : satisfies.includes(id) ? "true" : undefined;
      const truth = told ?? (row[id] === "true" || row[id] === "false" ? row[id] : "unknown");
      const title = told
        ? "This is what matters here"
        : truth === "unknown"
          ? "It depends on what has not been run or explored"
          : undefined;
      const style = `padding-left:${Math.min(depths[id], 8) * 10}px`;
      return h(
        "li",
        { title },
        badge(...LOOKS[truth]),
        h("code", { class: told && "matters", style }, shorten(partWords(part, this.context.model), 140)),
      );
    });
    fill(this.element, h("h3", {}, isOfRun ? "On this run, from here" : "In this state"), h("ul", {}, items));
  }
}
