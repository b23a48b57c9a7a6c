// The bar that moves through the run: step, play, and run at random. Every view of the run has one.
import { button, iconButton, numberField, popover, select, spacer, toolbar } from "../../ui/controls";
import { fill, h } from "../../ui/dom";
import { formatNumber } from "../../ui/format";
import { icon } from "../../ui/icons";
import type { Context } from "../view";
import { MOST_STEPS } from "./bookmark";
import { Run } from "./run";

const SPEEDS = [0.5, 1, 2, 5, 20].map((speed) => [speed, `${speed} step${speed === 1 ? "" : "s"} a second`] as const);

/** Steps a second in play, and the length and seed of a random run. */
interface Settings {
  speed: number;
  steps: number;
  seed?: number;
}

export class Transport {
  readonly run: Run;
  readonly element: HTMLElement;
  private readonly earlier: HTMLButtonElement[];
  private readonly later: HTMLButtonElement[];
  private readonly play = iconButton("play", "Play (Space)", () => this.toggle());
  private readonly position = h("span", { class: "trace-position" });
  /** Stands for the present spell of playing, if there is one. */
  private playing?: object;

  constructor(
    private readonly context: Context,
    private readonly settings: Settings = context.shared("transport", () => ({ speed: 2, steps: 100 })),
  ) {
    const run = Run.of(context);
    this.run = run;
    const control = (name: "first" | "back" | "next" | "last", label: string, key: string) =>
      iconButton(name, label, () => this.press(key));
    this.earlier = [control("first", "First step (Home)", "Home"), control("back", "Step back (←)", "ArrowLeft")];
    this.later = [control("next", "Step forward (→)", "ArrowRight"), control("last", "Last step (End)", "End")];
    this.element = toolbar(
      h("span", { class: "trace-keys" }, this.earlier, this.play, this.later),
      this.position,
      spacer(),
      h(
        "span",
        { class: "trace-keys" },
        button("Random run", () => this.press("R"), { icon: "shuffle", title: "A new random run (Shift+R)" }),
        popover(
          iconButton("sliders", "Speed, length and seed", () => {}),
          () => this.form(),
        ),
        iconButton("reset", "Start again", () => this.press("Delete")),
      ),
    );
  }

  get isPlaying() {
    return this.playing !== undefined;
  }

  /** Milliseconds between steps while playing. */
  get pace() {
    return 1000 / this.settings.speed;
  }

  /** The number of steps in a random run. */
  get runLength() {
    return this.settings.steps;
  }

  /** Adds a control of the view's own. */
  add(control: HTMLElement) {
    this.element.lastElementChild?.prepend(control);
  }

  /** The whole view, in which the keys then work. */
  around(className: string, ...parts: (HTMLElement | false)[]): HTMLElement {
    const onkeydown = (event: KeyboardEvent) => {
      const target = event.target as HTMLElement;
      const isTaken =
        target.matches("input, select, textarea") || (event.key === " " && target.matches("button, summary"));
      const isScrolling = event.shiftKey && event.key.startsWith("Arrow");
      if (isTaken || isScrolling || event.ctrlKey || event.metaKey || event.altKey) return;
      if (this.press(event.key)) event.preventDefault();
    };
    return h("div", { class: `column trace-view ${className}`, tabindex: -1, onkeydown }, this.element, parts);
  }

  render() {
    const { at, path, node, loop } = this.run;
    const time = node?.frame.clock && ` · time ${formatNumber(node.frame.clock.now)}`;
    fill(this.position, node && `Step ${formatNumber(at)} of ${formatNumber(path.length - 1)}`, time);
    const isStuck = !node?.next && !loop && !node?.options?.enabled.length;
    // A disabled button would drop the focus, and the keys with it.
    for (const control of this.earlier) control.setAttribute("aria-disabled", String(at === 0));
    this.later[0].setAttribute("aria-disabled", String(isStuck));
    this.later[1].setAttribute("aria-disabled", String(at >= path.length - 1));
    const label = this.playing ? "Pause (Space)" : "Play (Space)";
    if (this.play.title === label) return;
    fill(Object.assign(this.play, { title: label, ariaLabel: label }), icon(this.playing ? "pause" : "play"));
  }

  stop() {
    // Every key comes here, and a needless change to the page would put a frame before its step.
    if (!this.playing) return;
    this.playing = undefined;
    this.render();
  }

  private press(key: string): boolean {
    const { run, settings } = this;
    const actions: Record<string, () => unknown> = {
      Home: () => run.go(0),
      ArrowLeft: () => run.back(),
      ArrowRight: () => run.forward(),
      ArrowUp: () => run.back(),
      ArrowDown: () => run.forward(),
      End: () => run.go(Infinity),
      Delete: () => run.restart(0, true),
      r: () => run.random(1),
      R: () => run.randomRun(settings.seed ?? (run.seed + 1) % 2 ** 32, settings.steps),
    };
    const isChoice = /^[1-9]$/.test(key);
    if (key === " ") this.toggle();
    else if (isChoice || Object.hasOwn(actions, key)) {
      this.stop();
      isChoice ? run.choose(Number(key) - 1) : actions[key]();
    } else return false;
    return true;
  }

  private async toggle() {
    if (this.playing) return this.stop();
    const { run } = this;
    const [spell, model] = [{}, this.context.model];
    this.playing = spell;
    this.render();
    const isOver = () =>
      !run.node?.next && (run.node?.evidenceNode !== undefined || !run.node?.options?.enabled.length);
    if (isOver() && run.at > 0) await run.go(0);
    while (this.playing === spell && model === this.context.model) {
      const started = performance.now();
      // The wait for a step is cut short, since it never ends if the run is replaced.
      const moved = await Promise.race([run.forward(), new Promise((done) => setTimeout(done, 5000))]);
      if (!moved || isOver() || run.node?.frame.step?.failure) break;
      await new Promise((done) => setTimeout(done, this.pace - (performance.now() - started)));
    }
    if (this.playing === spell) this.stop();
  }

  private form() {
    const { settings } = this;
    const seed = { min: 0, max: 2 ** 32 - 1, placeholder: "a new one" };
    return h(
      "div",
      { class: "stack trace-form" },
      select("Play at", SPEEDS, settings.speed, (speed) => Object.assign(settings, { speed })),
      numberField("Steps in a random run", settings.steps, (steps = 100) => Object.assign(settings, { steps }), {
        min: 1,
        max: MOST_STEPS,
      }),
      numberField("Seed", settings.seed, (given) => Object.assign(settings, { seed: given }), seed),
      h(
        "p",
        { class: "muted small" },
        `The run on show has seed ${this.run.seed}. Keys 1 to 9 take an enabled step, and R a random one.`,
      ),
    );
  }
}
