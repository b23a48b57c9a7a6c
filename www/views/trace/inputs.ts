// One control for each input and free variable of a model, and the step that their values give.
import type { SimulatorAttempt, SimulatorControl, Value } from "#wasm";
import { button } from "../../ui/controls";
import { fill, h, prose } from "../../ui/dom";
import { formatNumber, shorten } from "../../ui/format";
import type { Context, Model } from "../view";
import type { Run, Settings } from "./run";
import { placeOf, type RunNode } from "./tree";
import { changeWords } from "./words";

const MOST_CONTROLS = 400;

interface Row {
  control: SimulatorControl;
  element: HTMLElement;
  field: HTMLElement;
  /** `undefined` leaves the value to the model. */
  show(value: Value | undefined): void;
}

export class Inputs {
  readonly element = h("div", { class: "trace-inputs", role: "group", "aria-label": "Inputs", hidden: true });
  private readonly step = button("Step", () => this.run.steer(), { kind: "primary", title: "Step with these values" });
  private readonly outcome = h("span", { class: "trace-outcome", role: "status" });
  private rows: Row[] = [];
  private model?: Model;
  /** The node whose settings are on show, and its way on. */
  private node?: RunNode;
  private next?: RunNode["next"];
  /** Counts the questions, so that a late answer can be dropped. */
  private asked = 0;

  constructor(
    private readonly context: Context,
    private readonly run: Run,
    private readonly onControls: () => void,
  ) {}

  /** Whether there is something to set that is not just a choice among the listed steps. */
  get hasInputs() {
    return this.rows.some(({ control }) => control.kind === "input" || control.kind === "free");
  }

  get hasControls() {
    return this.rows.length > 0;
  }

  render(isShown: boolean) {
    if (this.model !== this.context.model) this.load();
    this.element.hidden = !isShown;
    const { node } = this.run;
    if (!isShown || !node || (node === this.node && node.next === this.next)) return;
    [this.node, this.next] = [node, node.next];
    const settings = this.run.settingsAhead();
    for (const { control, show } of this.rows)
      show(settings[control.name] ?? (control.kind === "choice" ? undefined : this.standing(control, node)));
    this.attempt();
  }

  /** What the engine takes for a control that is not set. */
  private standing({ name, kind, values }: SimulatorControl, node: RunNode) {
    return kind === "free" ? node.frame.state.values[name] : values[0];
  }

  private async load() {
    const { model } = this.context;
    this.model = model;
    const controls = await this.context.ask({ topic: "simulate", ask: "controls" });
    if (model !== this.model) return;
    // An edit cancels the question, which is then asked again.
    if (!controls) {
      this.model = undefined;
      return;
    }
    this.run.controls = controls;
    this.rows = controls.slice(0, MOST_CONTROLS).map((control) => this.row(control));
    this.node = undefined;
    const hidden = controls.length - this.rows.length;
    fill(
      this.element,
      h("div", { class: "trace-step" }, this.step, this.outcome),
      h(
        "div",
        { class: "trace-controls" },
        this.rows.map(({ element }) => element),
      ),
      hidden > 0 && h("p", { class: "muted small" }, `${formatNumber(hidden)} more keep their values.`),
    );
    this.onControls();
  }

  private row(control: SimulatorControl): Row {
    const { name, kind, values, range } = control;
    const label = h("span", { title: name }, kind === "process" ? "Process" : name);
    const set = (value: Value | undefined) => {
      this.run.set(name, value);
      this.attempt();
    };
    const onkeydown = (event: KeyboardEvent) => event.key === "Enter" && this.run.steer();
    if (kind !== "choice" && typeof values[0] === "boolean") {
      const field: HTMLInputElement = h("input", { type: "checkbox", onchange: () => set(field.checked), onkeydown });
      const show = (value?: Value) => Object.assign(field, { checked: value === true });
      return { control, field, show, element: h("label", { class: "field" }, field, label) };
    }
    if (range) {
      const oninput = () => set(kind === "choice" && !field.value.trim() ? undefined : field.value);
      const placeholder = kind === "choice" ? "any" : range;
      const attributes = { type: "text", placeholder, title: range, spellcheck: "false", autocapitalize: "off" };
      const field: HTMLInputElement = h("input", { ...attributes, oninput, onkeydown });
      const show = (value?: Value) => Object.assign(field, { value: String(value ?? "").replace(/0[us]d\d+_/, "") });
      return { control, field, show, element: h("label", { class: "field wide" }, label, field) };
    }
    const offered = kind === "choice" ? [undefined, ...values] : values;
    const field: HTMLSelectElement = h(
      "select",
      { onchange: () => set(offered[field.selectedIndex]) },
      offered.map((value) => h("option", {}, value === undefined ? "any" : String(value))),
    );
    const show = (value?: Value) => Object.assign(field, { selectedIndex: offered.indexOf(value) });
    return { control, field, show, element: h("label", { class: "field wide" }, label, field) };
  }

  /** Says what a step with the present values would change, or why there is none. */
  private async attempt() {
    const { node } = this.run;
    const from = placeOf(node);
    if (!node || !from) return;
    const asked = ++this.asked;
    const settings: Settings = this.run.settingsAhead();
    const reply = await this.context.ask({ topic: "simulate", ask: "attempt", from, settings });
    if (reply && asked === this.asked) this.tell(reply, node);
  }

  private tell({ frame, obstacle }: SimulatorAttempt, node: RunNode) {
    // A disabled button would drop the focus.
    this.step.setAttribute("aria-disabled", String(!frame));
    this.outcome.classList.toggle("trace-error", !frame);
    const changes = frame && changeWords(frame.state, node.frame.state);
    this.outcome.title = changes ?? "";
    fill(this.outcome, changes ? shorten(changes, 160) : prose(obstacle?.message ?? ""));
    for (const { control, field } of this.rows)
      field.setAttribute("aria-invalid", String(obstacle?.names.includes(control.name) ?? false));
  }
}
