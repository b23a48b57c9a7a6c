// The Flow view of a .tasks file: its flow graph and automata, a switch for each constraint,
// and the rounds of search and refinement that decide the selected property.
import type { FlowRoundView, SpanView, TraceFlowView } from "#wasm";
import { Diagram, type Graph } from "../../draw/graph";
import { badge, checkbox, empty, note, ProgressLine, segmented, select, toolbar } from "../../ui/controls";
import { fill, h, refill, scrollWithin } from "../../ui/dom";
import { count } from "../../ui/format";
import { cssColour, series } from "../../ui/theme";
import type { Change, Context, Task, View, ViewDefinition } from "../view";
import styles from "./flow.css";
import { automatonGraph, flowGraph, toneOf } from "./graphs";

const KINDS = { task: "Tasks", variable: "Variables", written: "Your constraints" } as const;
const RESULTS = {
  conclusive: ["Conclusive", "holds"],
  confirmed: ["Confirmed", "fails"],
  infeasible: ["Inconclusive", "caveat"],
  unfinished: ["Not finished", "muted"],
} as const;
const PICTURES = [
  ["graph", "Flow graph"],
  ["automaton", "Automaton"],
] as const;
/** In place of a constraint's index. */
const PROPERTY = -1;

class FlowView implements View {
  private readonly progress = new ProgressLine();
  private readonly switches = h("div", { class: "flow-switches", role: "group", "aria-label": "Constraints" });
  private readonly verdict = h("div", { class: "flow-verdict" });
  private readonly chooser = h("div", { class: "flow-heading" });
  private readonly steps = h("ol", { class: "flow-steps", "aria-label": "Counterexample" });
  private readonly graph = new Diagram({
    label: "Flow graph",
    layout: "down",
    staysReadable: true,
    onPick: (node) => this.pickNode(Number(node?.id)),
  });
  private readonly automaton = new Diagram({ label: "Automaton", layout: "down", staysReadable: true });
  private readonly graphBox = h("div", { class: "flow-graph column" });
  private readonly automatonBox = h("div", { class: "flow-automaton column" });
  /** A narrow pane has room for one picture. */
  private readonly pictures = segmented("Picture", PICTURES, "graph", (picture) => {
    this.body.dataset.picture = picture;
  });
  private readonly body: HTMLElement = h(
    "div",
    { class: "flow-body", "data-picture": "graph" },
    h("div", { class: "flow-pictures" }, this.pictures),
    this.graphBox,
    h("div", { class: "flow-side column" }, this.chooser, this.automatonBox, this.steps),
  );
  readonly element = h(
    "div",
    { class: "column flow" },
    toolbar(this.switches, this.progress.element),
    this.verdict,
    this.body,
  );
  private flow?: TraceFlowView;
  private rounds: FlowRoundView[] = [];
  private roundIndex = 0;
  private step = -1;
  private shown = PROPERTY;
  private running?: Task<FlowRoundView[] | undefined>;

  constructor(private readonly context: Context) {}

  private get round(): FlowRoundView | undefined {
    return this.rounds[this.roundIndex];
  }

  private get property() {
    return Math.max(0, this.context.propertyIndex);
  }

  async update(changed: ReadonlySet<Change>) {
    if (!changed.has("property")) return;
    this.running?.cancel();
    const flow = await this.context.ask({ topic: "tasks", ask: "diagram" });
    if (!flow) return;
    this.flow = flow;
    this.rounds = [];
    if (flow.properties.length === 0) return this.showRound(0);
    const command = { topic: "tasks", ask: "rounds", property: this.property } as const;
    const task = this.context.ask(command, { onProgress: this.progress.show, onError() {} });
    this.running = task;
    // A quick answer replaces the old one at once. A slow one must not leave the old one standing.
    const interim = setTimeout(() => this.running === task && this.showRound(0), 150);
    const rounds = await this.progress.during(task, "Searching");
    clearTimeout(interim);
    if (this.running !== task) return;
    this.rounds = rounds ?? [];
    this.showRound(0);
  }

  private showRound(index: number) {
    this.roundIndex = index;
    const { flow, round } = this;
    if (!flow) return;
    this.shown = round?.culprits[0] ?? PROPERTY;
    if (flow.properties.length === 0) this.shown = 0;
    this.showSwitches(flow);
    this.showVerdict(flow);
    const own = flow.properties.slice(this.property, this.property + 1).map(({ name }) => [PROPERTY, name] as const);
    const others = flow.constraints.map(({ automaton }, at) => [at, automaton.name] as const);
    const choose = (shown: number) => {
      this.shown = shown;
      this.draw();
    };
    refill(this.chooser, select<number>("Automaton", [...own, ...others], this.shown, choose));
    this.showStep(round?.path.length ? (round.rejectedAt ?? round.brokenAt) : -1);
  }

  private showSwitches({ constraints }: TraceFlowView) {
    const toggle = (index: number) => {
      const { kind, on, toggle, automaton } = constraints[index];
      const swatch = kind === "task" && h("i", { class: "flow-swatch", style: `color:${cssColour(series(index))}` });
      const added = !on && this.round?.on[index] && badge("added", "accent");
      const apply = () => this.context.editor.apply(toggle) || this.showRound(this.roundIndex);
      return checkbox([swatch, automaton.name, added], on, apply, { disabled: this.context.editor.isReadOnly });
    };
    const groups = Object.entries(KINDS).map(([kind, words]) => {
      const members = constraints.flatMap((constraint, index) => (constraint.kind === kind ? toggle(index) : []));
      return members.length > 0 && h("div", {}, h("span", { class: "muted small" }, words), members);
    });
    refill(this.switches, groups);
  }

  private showVerdict({ properties }: TraceFlowView) {
    const { round, rounds } = this;
    if (properties.length === 0) {
      return fill(this.verdict, note("muted", "There is no property. Add one, such as `property p never a b`."));
    }
    if (!round) return fill(this.verdict);
    const [word, tone] = RESULTS[round.result];
    const choices = rounds.map((_, at) => [at, `Round ${at + 1}`] as const);
    const picker = rounds.length > 4 ? select : segmented;
    const sentence = `${word} after ${count(round.states, "node-tuple")}. ${round.why}`;
    const pick = rounds.length > 1 && picker("Refinement", choices, this.roundIndex, (at) => this.showRound(at));
    refill(this.verdict, note(tone, sentence, pick));
  }

  private showStep(step: number) {
    this.step = step;
    const { round } = this;
    const items = (round?.path ?? []).map(({ label }, at) => {
      const tag =
        (at === round?.rejectedAt && badge("rejected", "caveat")) ||
        (at === round?.brokenAt && badge("breaks", "fails"));
      const attributes = { type: "button", "aria-current": at === step && "step", onclick: () => this.showStep(at) };
      return h("li", {}, h("button", attributes, h("span", { class: "muted" }, String(at)), h("code", {}, label), tag));
    });
    const rest = round?.omitted ? h("li", { class: "muted small" }, `and ${count(round.omitted, "more step")}`) : false;
    refill(this.steps, items, rest);
    this.steps.hidden = items.length === 0;
    if (items[step]) scrollWithin(this.steps, items[step]);
    this.mark(round?.path[step]?.spans ?? []);
    this.draw();
  }

  /** Goes to the counterexample's next visit to the node, or else just to its text. */
  private pickNode(node: number) {
    const visits = this.round?.path.flatMap((step, at) => (step.node === node ? at : [])) ?? [];
    this.showStep(visits.find((at) => at > this.step) ?? visits[0] ?? -1);
    const spans = this.flow?.nodes[node]?.spans ?? [];
    this.mark(spans);
    if (spans[0]) this.context.editor.reveal(spans[0]);
  }

  private mark(spans: readonly SpanView[]) {
    this.context.editor.mark(spans.map((span) => ({ span, tone: "accent" })));
  }

  private draw() {
    const { flow, round, shown, step } = this;
    if (!flow) return;
    const automaton = shown === PROPERTY ? flow.properties[this.property] : flow.constraints[shown].automaton;
    const walk = round?.path.map((at) => (shown === PROPERTY ? at.property : at.constraints[shown])) ?? [];
    const trap = automaton.states.findIndex((state) => state.trap);
    if (round?.rejectedAt && round.culprits.join() === String(shown) && walk[round.rejectedAt] < 0) {
      walk[round.rejectedAt] = trap < 0 ? walk[round.rejectedAt - 1] : trap;
    }
    const large = `The flow graph has ${count(flow.nodeCount, "node")}.`;
    place(this.graphBox, flow.nodes.length > 0 ? this.graph.element : empty("Too large to draw", large));
    place(this.automatonBox, automaton.states.length > 0 ? this.automaton.element : empty("Too large to draw"));
    void showAtStep(this.graph, flowGraph(flow, round, step));
    void showAtStep(this.automaton, automatonGraph(automaton, walk, step, toneOf(round)));
  }
}

async function showAtStep(diagram: Diagram, graph: Graph) {
  await diagram.show(graph);
  const node = graph.nodes.find(({ selected }) => selected) ?? graph.nodes.find(({ initial }) => initial);
  if (node) diagram.reveal(node.id);
}

/** Putting a canvas back where it already is would take the focus from it. */
function place(box: HTMLElement, content: HTMLElement) {
  if (box.firstChild !== content) fill(box, content);
}

export const flow: ViewDefinition = {
  title: "Flow",
  styles,
  applies: (model) => model.language === "tasks",
  create: (context) => new FlowView(context),
};
