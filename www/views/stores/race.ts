// Memory and time of each store on the current model, as bars beside the published formulas.
import type { StoreKind, StoreRun } from "#wasm";
import type { Box, Size } from "../../draw/geometry";
import type { Painter } from "../../draw/painter";
import { Surface } from "../../draw/surface";
import { ProgressLine, table } from "../../ui/controls";
import { fill, h } from "../../ui/dom";
import { formatBytes, formatNumber, formatTime } from "../../ui/format";
import type { Context, Task } from "../view";

const MOST_STATES = 1_000_000;
/** Below this, a store's fixed tables outweigh its states. */
const FEW_STATES = 2000;
const NAMES: Record<StoreKind, string> = {
  exact: "Exact",
  "hash-compaction": "Hash compaction",
  comback: "ComBack",
  "sweep-line": "Sweep-line",
};
const FORMULAS: Record<StoreKind, string> = {
  exact: "R(3w + log S)",
  "hash-compaction": "none given",
  comback: "R(3(w + h) + log T)",
  "sweep-line": "4Rw + E(log T + log R) + F log S",
};

const aState = (bytes: number, run: StoreRun) => bytes / Math.max(1, run.states);

interface Bar {
  value: number;
  words: string;
  formula?: number;
}

export class Race {
  private runs: StoreRun[] = [];
  private task?: Task<unknown>;
  private readonly progress = new ProgressLine();
  private readonly facts = h("div", { class: "stores-facts scroll", tabindex: 0 });
  private readonly surface = new Surface({
    label: "Stores compared",
    draw: (painter, size) => this.draw(painter, size),
    describe: () => this.table(),
  });
  readonly element = h(
    "div",
    { class: "column grow stores-race" },
    this.progress.element,
    this.surface.element,
    this.facts,
  );

  constructor(private readonly context: Context) {}

  cancel() {
    this.task?.cancel();
    this.task = undefined;
  }

  async run() {
    this.show([]);
    const task = this.context.ask(
      { topic: "stores", ask: "race", states: MOST_STATES },
      { onProgress: this.progress.show, onEvent: (run) => task === this.task && this.show([...this.runs, run]) },
    );
    this.task = task;
    const runs = await this.progress.during(task, "Exploring with each store");
    if (runs && task === this.task) this.show(runs);
  }

  private show(runs: StoreRun[]) {
    this.runs = runs;
    const remarks = [
      runs.some((run) => run.complete && run.states < FEW_STATES) &&
        "With so few states, the stores' fixed tables outweigh them.",
      runs.some((run) => !run.complete) && "A run that is not finished stopped at its share of the states or the time.",
      runs.some((run) => run.repeats) && "The sweep-line met regress edges, so further sweeps may count a state again.",
      "The formulas are Westergaard's, in bits: R states, E edges, T kinds of step, F states held, " +
        "log S bits a state, and words w and hashes h of 32 bits.",
    ];
    fill(
      this.facts,
      runs.length > 0 && [this.table(), h("p", { class: "muted small" }, remarks.filter(Boolean).join(" "))],
    );
    this.surface.redraw();
  }

  private table() {
    const row = (run: StoreRun) => [
      NAMES[run.store],
      run.complete ? run.states : `${formatNumber(run.states)}, not finished`,
      run.peakStates,
      formatBytes(run.storeBytes),
      formatTime(run.milliseconds),
      FORMULAS[run.store],
    ];
    return table(
      "Each store on this model",
      ["Store", "States", "Held in full", "Memory", "Time", "Formula"],
      this.runs.map(row),
    );
  }

  private draw(painter: Painter<never>, { width, height }: Size) {
    const memory = this.runs.map((run) => ({
      value: aState(run.storeBytes, run),
      words: aState(run.storeBytes, run).toFixed(1),
      formula: run.formulaBytes === null ? undefined : aState(run.formulaBytes, run),
    }));
    const time = this.runs.map((run) => ({
      value: Math.max(1, run.milliseconds),
      words: formatTime(run.milliseconds),
    }));
    const half = { x: 16, width: width - 32, height: Math.min(190, height / 2 - 12) };
    this.bars(painter, { ...half, y: 12 }, "Bytes a state, and the formula's (dashed)", memory);
    this.bars(painter, { ...half, y: 20 + half.height }, "Time", time);
  }

  private bars(painter: Painter<never>, box: Box, title: string, bars: Bar[]) {
    painter.text(title, box.x, box.y + 8, { bold: true, maxWidth: box.width });
    const [left, pitch] = [box.x + 116, (box.height - 22) / 4];
    const most = Math.max(1e-9, ...bars.flatMap((bar) => [bar.value, bar.formula ?? 0]));
    const length = (value: number) => Math.max(1, (value / most) * (box.width - 240));
    for (const [index, bar] of bars.entries()) {
      const lane = { x: left, y: box.y + 22 + (index + 0.15) * pitch, height: pitch * 0.7 };
      const middle = lane.y + lane.height / 2;
      painter.text(NAMES[this.runs[index].store], left - 8, middle, { align: "right" });
      painter.rect({ ...lane, width: length(bar.value) }, { fill: `series${index}`, radius: 2 });
      if (bar.formula)
        painter.rect({ ...lane, width: length(bar.formula) }, { stroke: "ink", dash: [4, 3], radius: 2 });
      painter.text(bar.words, left + length(Math.max(bar.value, bar.formula ?? 0)) + 6, middle, { halo: true });
    }
  }
}
