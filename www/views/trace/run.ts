// The simulator's run and its cursor, which the Steps, Charts, Scene and Net views share.
import type {
  CheckReport,
  EvidenceView,
  SimulatorControl,
  SimulatorFrame,
  SimulatorTurn,
  StepView,
  Value,
} from "#wasm";
import type { Ask, Command, Reply } from "../../engine/protocol";
import { counterexamplesOf } from "../../ui/state";
import type { Context, Cursor, Model } from "../view";
import { type Bookmark, bookmarkOf, MOST_STEPS, readBookmark } from "./bookmark";
import {
  addNode,
  type Branch,
  isLoop,
  type Loop,
  type Place,
  pathThrough,
  placeOf,
  plant,
  pruneToOwn,
  type RunNode,
  turnTo,
  wayBy,
} from "./tree";

/** Steps asked for at a time, so that a long run shows as it grows. */
const BATCH = 1000;
/** How many of the user's own runs stay under Branch while counterexamples are shown. */
const MOST_ASIDE = 4;

export type Settings = Record<string, Value>;

export class Run {
  /** The way on show. It is a new array whenever it changes. */
  path: readonly RunNode[] = [];
  at = 0;
  seed = 1;
  /** The counterexample that the run was opened from, and its nodes. */
  evidence?: EvidenceView;
  private planted: RunNode[] = [];
  /** Whether the user has added steps. Such a run outlives an edit. */
  isOwn = false;
  /** The start of the run that was last begun. */
  private main?: RunNode;
  /** The user's own runs that a counterexample has taken the place of, and those still to be replayed after an edit. */
  private aside: RunNode[] = [];
  private carried: SimulatorTurn[][] = [];
  /** Why there is no first state, once that is known. */
  trouble?: string;
  /** What can be set in a step, once the panel of inputs has asked. */
  controls: readonly SimulatorControl[] = [];
  /** What the user has set. Values for the model's own choices stay, and the rest last until the cursor moves. */
  private readonly given = new Map<string, Value>();
  /** Whether the user has been setting inputs. A step forward then keeps them, and draws none at random. */
  private isSteered = false;
  private seen: { model?: Model; evidence?: EvidenceView; cursor?: Cursor; report?: CheckReport } = {};
  private queue: Promise<unknown> = Promise.resolve();
  /** Counts the times that the run was replaced, so that late replies can be dropped. */
  private era = 0;
  private onChange = () => {};

  private constructor(private context: Context) {
    context.saveInLink("run", () => bookmarkOf(this));
  }

  static of(context: Context): Run {
    return context.shared("run", () => new Run(context));
  }

  get node(): RunNode | undefined {
    return this.path[this.at];
  }

  /** The loop that the way on show ends in. */
  get loop(): Loop | undefined {
    const way = this.path.at(-1)?.next;
    return way && isLoop(way) ? way : undefined;
  }

  /** The start of every run that can be chosen as a branch. */
  get roots(): RunNode[] {
    return this.main ? [this.main, ...this.aside] : this.aside;
  }

  /** Whether the way on show is one by which the selected property fails. */
  get isCounterexample(): boolean {
    const { evidence, path } = this;
    const refutes = counterexamplesOf(this.context.property).some((one) => one === evidence);
    return refutes && path.at(-1)?.evidenceNode !== undefined;
  }

  /** The view in sight calls this on each update, and from then on hears of every change. */
  follow(context: Context, onChange: () => void): Promise<unknown> {
    Object.assign(this, { context, onChange });
    const { model, evidence, cursor, report } = context;
    const before = this.seen;
    const isNewModel = model !== before.model;
    this.seen = { model, evidence, cursor, report };
    // A counterexample that arrives with a report, early or final, does not push the user's own run aside.
    const keepsOwn = this.isOwn && report !== before.report;
    const link = isNewModel ? readBookmark(context.takeFromLink("run")) : undefined;
    const isAskedFor = cursor !== before.cursor && cursor?.by === "verdicts";
    const turns = isNewModel && this.isOwn ? this.path.map(turnTo) : undefined;
    if (isNewModel) this.carryOver(isAskedFor);
    if (link?.turns) this.replay(link);
    else if (evidence && isAskedFor) this.open(evidence);
    else if (turns) this.replay({ seed: this.seed, at: this.at, turns });
    else if (evidence && (isNewModel || (evidence !== before.evidence && !keepsOwn))) this.open(evidence);
    else if (isNewModel || (!evidence && this.evidence && !this.isOwn))
      this.setAside(() => this.begin([{ choice: 0 }]));
    if (link && !link.turns) this.linkedNode = link.at;
    if (this.linkedNode !== undefined && this.planted.length > 0) {
      const node = this.planted[this.linkedNode];
      this.linkedNode = undefined;
      if (node) this.enqueue(() => this.show(node));
    } else if (cursor && cursor !== before.cursor) this.enqueue(() => this.seek(cursor));
    onChange();
    return new Promise((done) => {
      this.followers.add(done);
      this.releaseFollowers();
    });
  }

  /** Those who wait for the work in hand. If the run is replaced meanwhile, they wait for that of the next. */
  private readonly followers = new Set<(value?: unknown) => void>();

  private async releaseFollowers() {
    const { era } = this;
    await this.queue;
    if (era !== this.era) return;
    for (const done of this.followers) done();
    this.followers.clear();
  }

  /** A place in the counterexample that a link named, until that arrives. */
  private linkedNode?: number;

  /** The states of the old model mean nothing in the new one, so the runs that are set aside are kept as turns. */
  private carryOver(setsAsideOwn: boolean) {
    const own = this.isOwn && setsAsideOwn ? [this.path] : [];
    const paths = [...this.aside.filter((root) => root !== this.path[0]).map(pathThrough), ...own];
    this.carried.push(...paths.map((path) => path.map(turnTo)));
    Object.assign(this, { aside: [], planted: [], main: undefined });
  }

  /** Shows something else, and keeps the user's own runs under Branch. */
  private setAside(work: () => Promise<unknown>) {
    const { main } = this;
    if (main && pruneToOwn(main)) this.aside = [...this.aside, main].slice(-MOST_ASIDE);
    return this.replace(false, work);
  }

  private async replayCarried() {
    while (this.carried.length > 0) {
      const [first, ...rest] = await this.retrace(undefined, this.carried[0]);
      this.carried.shift();
      if (rest.length === 0) continue;
      const last = rest.reduce(addNode, addNode(undefined, first));
      this.aside.push(pathThrough(last)[0]);
      this.onChange();
    }
  }

  open(evidence: EvidenceView) {
    this.setAside(() => {
      [this.evidence, this.planted] = [evidence, plant(evidence)];
      return this.planted[0] ? this.show(this.planted[0]) : this.begin([{ choice: 0 }]);
    });
  }

  /** A new run from an initial state. */
  restart(choice = 0, isOwn = false) {
    Object.assign(this, { aside: [], carried: [] });
    return this.replace(isOwn, () => this.begin([{ choice }]));
  }

  replay({ seed, at, turns = [] }: Bookmark) {
    this.seed = seed;
    return this.replace(true, () => this.begin(turns, at));
  }

  go(index: number) {
    return this.enqueue(() => this.moveTo(index));
  }

  back() {
    return this.enqueue(() => this.moveTo(this.at - 1));
  }

  /** The next step on show or, at the end, a new one. Resolves to whether there was any. */
  forward() {
    return this.enqueue(async () => {
      const way = this.node?.next;
      if (way) await this.pass(way);
      return way !== undefined || (await (this.isSteered ? this.stepWith({}) : this.wander(1)));
    });
  }

  /** The settings of the next step: those of the step that led to the cursor, and then the user's. */
  settings(): Settings {
    const { step, settings } = this.node?.frame ?? {};
    const selector = this.controls.find(({ kind }) => kind === "process");
    const mover = selector && { [selector.name]: settings?.[selector.name] ?? selector.values[0] };
    return { ...step?.inputs, ...mover, ...Object.fromEntries(this.given) };
  }

  /** The same, but where the run goes on from the cursor they start as those of its next step. */
  settingsAhead(): Settings {
    const way = this.node?.next;
    const { step, settings }: Partial<SimulatorFrame> = (way && (isLoop(way) ? way : way.frame)) ?? {};
    const taken = Object.entries({ ...step?.inputs, ...settings }).filter(([name]) => !this.isChoice(name));
    return { ...this.settings(), ...Object.fromEntries([...taken, ...this.given]) };
  }

  private isChoice(name: string) {
    return this.controls.some((one) => one.name === name && one.kind === "choice");
  }

  set(name: string, value: Value | undefined) {
    this.isSteered = true;
    if (value === undefined) this.given.delete(name);
    else this.given.set(name, value);
  }

  /** Takes the step that has the present settings, but for these. With none, it is the step that the panel shows. */
  steer(settings?: Settings) {
    this.isSteered = true;
    return this.enqueue(() => this.stepWith(settings ?? this.settingsAhead()));
  }

  private async stepWith(changes: Settings): Promise<boolean> {
    const { node, era } = this;
    const from = placeOf(node);
    if (!node || !from || node.depth >= MOST_STEPS) return false;
    const settings = { ...this.settings(), ...changes };
    const { frame, obstacle } = (await this.context.ask({ topic: "simulate", ask: "attempt", from, settings })) ?? {};
    if (era !== this.era) return false;
    if (obstacle) this.context.notify(obstacle.message.replaceAll("`", ""));
    if (frame) await this.pass(wayBy(node, frame) ?? this.grow(node, [frame]));
    return frame !== undefined;
  }

  /** Takes the enabled step with this number. */
  choose(choice: number) {
    return this.enqueue(async () => {
      const { node } = this;
      const listed = node?.options?.enabled[choice];
      // Steps with inputs are not listed in the engine's own order, so a number means only what is on show.
      if (!listed && node?.options?.enabled[0]?.step?.inputs) return;
      const frame = listed ?? (await this.retrace(node, [{ choice }]))[0];
      if (node && frame) await this.pass(wayBy(node, frame) ?? this.grow(node, [frame]));
    });
  }

  /** Goes on from the cursor at random. Unless `movesOn`, the cursor stays where it was. */
  random(steps: number, movesOn = true) {
    this.isSteered = false;
    return this.enqueue(async () => {
      const { at } = this;
      if ((await this.wander(steps)) && !movesOn) await this.moveTo(at);
    });
  }

  /** A whole random run, in which the initial state is drawn too. */
  randomRun(seed: number, steps: number) {
    this.seed = seed;
    return this.replace(true, async () => {
      const [first] = (await this.ask({ ...this.startingAt(undefined), ask: "random", steps: 1 })) ?? [];
      if (first) await this.show(addNode(undefined, first));
      await this.wander(steps);
    });
  }

  /** Shows another branch, at its first step that differs. */
  select({ last, loop }: Branch) {
    return this.enqueue(() => {
      last.next = loop;
      this.isOwn = last.evidenceNode === undefined || (this.isOwn && this.aside.length === 0);
      const path = pathThrough(last);
      return this.show(path.find((node, depth) => node !== this.path[depth]) ?? last);
    });
  }

  initialStates() {
    return this.context.ask({ topic: "simulate", ask: "options", seed: this.seed });
  }

  /** Commands wait for one another, so that quick keys each start from where the last one ended. */
  private enqueue<Result>(work: () => Result | Promise<Result>): Promise<Result | undefined> {
    const { era } = this;
    const done = this.queue.then(() => (era === this.era ? work() : undefined));
    this.queue = done.catch(() => {});
    return done;
  }

  private replace(isOwn: boolean, work: () => Promise<unknown>) {
    this.era += 1;
    Object.assign(this, {
      path: [],
      at: 0,
      isOwn,
      evidence: undefined,
      planted: [],
      main: undefined,
      trouble: undefined,
    });
    this.queue = Promise.resolve();
    const done = this.enqueue(work);
    this.enqueue(() => this.replayCarried());
    this.releaseFollowers();
    return done;
  }

  /** What every command says of where it starts. */
  private startingAt(from: Place | undefined) {
    return { topic: "simulate", seed: this.seed, from: placeOf(from) } as const;
  }

  /** Never settles if the run was replaced meanwhile, which ends the work that asked. */
  private async ask<A extends Ask<"simulate">>(
    command: Command<"simulate", A>,
  ): Promise<Reply<"simulate", A> | undefined> {
    const { era } = this;
    const reply = await this.context.ask<"simulate", A>(command);
    return era === this.era ? reply : new Promise(() => {});
  }

  /** The frames of as many of these steps as the model has. */
  private async retrace(from: Place | undefined, turns: readonly SimulatorTurn[]) {
    const frames: SimulatorFrame[] = [];
    for (let done = 0; done < turns.length && done === frames.length; done += BATCH) {
      const place = done === 0 ? from : { frame: frames[done - 1], depth: (from?.depth ?? -1) + done };
      const path = turns.slice(done, done + BATCH);
      frames.push(...((await this.ask({ ...this.startingAt(place), ask: "follow", path })) ?? []));
    }
    return frames;
  }

  private async begin(turns: readonly SimulatorTurn[], at = 0): Promise<void> {
    const [first, ...rest] = await this.retrace(undefined, turns);
    if (first) {
      const root = addNode(undefined, first);
      if (rest.length > 0) this.grow(root, rest);
      return this.show(pathThrough(root)[Math.min(at, rest.length)]);
    }
    if (turns[0]?.choice !== 0) return this.begin([{ choice: 0 }]);
    const options = await this.ask({ ...this.startingAt(undefined), ask: "options" });
    this.trouble =
      options?.fault?.message ?? (options ? "The model has no initial state." : "The model did not answer.");
    this.onChange();
  }

  private grow(from: RunNode, frames: readonly SimulatorFrame[]): RunNode {
    this.isOwn = true;
    return frames.reduce((node, frame) => {
      const known = wayBy(node, frame);
      const next = known && !isLoop(known) ? known : addNode(node, frame);
      node.next = next;
      return next;
    }, from);
  }

  private async wander(steps: number): Promise<boolean> {
    const start = this.node;
    const goal = Math.min(this.at + steps, MOST_STEPS);
    if (this.at >= MOST_STEPS) this.context.notify(`A run may have ${MOST_STEPS.toLocaleString("en")} steps.`);
    for (let node = start; node && node.depth < goal; node = this.node) {
      const wanted = Math.min(BATCH, goal - node.depth);
      const frames = (await this.ask({ ...this.startingAt(node), ask: "random", steps: wanted })) ?? [];
      if (frames.length > 0) await this.show(this.grow(node, frames));
      if (frames.length < wanted || frames.at(-1)?.step?.failure) break;
    }
    return this.node !== start;
  }

  private moveTo(index: number) {
    const node = this.path[Math.min(index, this.path.length - 1)];
    return node && this.show(node);
  }

  private pass(way: RunNode | Loop) {
    if (!isLoop(way)) return this.show(way);
    if (this.node) this.node.next = way;
    return this.show(way.to, way.step);
  }

  /** Goes to a state that was chosen in another view. One that is not near the run starts a run of its own. */
  private async seek({ state, node }: Cursor) {
    const isIt = (other?: RunNode) => other?.frame.state.key === state.key;
    const known = [node === undefined ? undefined : this.planted[node], this.node].find(isIt) ?? this.path.find(isIt);
    if (known) return this.show(known);
    const frame = this.node?.options?.enabled.find((option) => option.state.key === state.key);
    if (frame && this.node) return this.show(this.grow(this.node, [frame]));
    this.replace(false, () => this.begin([{ state: state.key }]));
  }

  private async show(node: RunNode, step: StepView | undefined = node.frame.step) {
    const path = pathThrough(node);
    if (!this.aside.includes(path[0])) this.main = path[0];
    const isSame = path.length === this.path.length && path.at(-1) === this.path.at(-1);
    const bare = path.filter((one) => one.isBare);
    if (bare.length > 0) await this.complete(bare);
    node.options ??= await this.ask({ ...this.startingAt(node), ask: "options" });
    // Only the options near the cursor are worth their memory.
    const left = this.node;
    if (left && left !== node) {
      left.options = undefined;
      for (const name of this.given.keys()) if (!this.isChoice(name)) this.given.delete(name);
    }
    Object.assign(this, { path: isSame ? this.path : path, at: node.depth });
    const isShown = this.evidence !== undefined && this.evidence === this.context.evidence;
    this.context.setCursor({ state: node.frame.state, step, node: isShown ? node.evidenceNode : undefined });
    this.seen.cursor = this.context.cursor;
    this.onChange();
  }

  private async complete(bare: readonly RunNode[]) {
    const path = bare.map((node) => ({ ...turnTo(node), state: node.frame.state.key }));
    const frames = await this.retrace(bare[0].parent, path);
    for (const [index, node] of bare.entries()) {
      const { choice, settings, lanes = {}, clock } = frames[index] ?? {};
      Object.assign(node, { frame: { ...node.frame, choice, settings, lanes, clock }, isBare: false });
    }
  }
}
