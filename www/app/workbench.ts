// The state that every part of the element shares, and the check that follows each edit.
import type { CheckReport, EvidenceView, Progress, PropertyView, Request } from "#wasm";
import { Engine, inWorker, type Task } from "../engine/client";
import type { Ask, Command, Published, Reply, Topic } from "../engine/protocol";
import { failedCheck } from "../engine/reports";
import type { AskOptions, Change, Cursor, Model } from "../views/view";
import type { Phase } from "./verdicts/standing";

/** A check that takes longer than this shows its progress, and views get its model without waiting for it. */
const QUICK_MS = 200;
/** An engine that ignores Cancel for this long is replaced. */
const STUCK_MS = 1500;

/** `status` is any change to the fields that views do not see. */
export type Shift = Change | "status";

export const ALL_CHANGES: Change[] = ["model", "report", "property", "evidence", "subformula", "cursor"];

export interface Selection {
  property?: number;
  subformula?: number;
}

export interface WorkbenchEvents {
  onResult(report: CheckReport): void;
  /** A check has turned out to be long. */
  onLong(task: Task<unknown>): void;
  onProgress(progress: Progress): void;
  notify(sentence: string): void;
}

export class Workbench {
  model?: Model;
  report?: CheckReport;
  propertyIndex = -1;
  evidence?: EvidenceView;
  subformula?: number;
  cursor?: Cursor;
  /** The report of the last check, or its verdicts so far. It holds only errors if its text did not load. */
  latest?: CheckReport;
  phase: Phase = "ended";
  milliseconds = 0;
  /** The text or the options have changed since the engine last read them. */
  isEdited = false;
  /** The text that the engine last read did not load, so `model` is an older one. */
  isBroken = false;

  private readonly engine = new Engine(inWorker);
  /** For work that views ask to have done aside. Its worker starts when it is first needed. */
  private readonly spare = new Engine(inWorker);
  private readonly asides = new Set<number>();
  private readonly listeners: ((changed: Set<Shift>) => void)[] = [];
  private readonly pending = new Set<Shift>();
  /** The sessions of `model`, of the text being loaded, and of copies that views ask about. */
  private session = 0;
  private candidate = 0;
  private readonly copies = new Set<number>();
  private round = 0;
  /** The property that was selected when the model last had a report. */
  private lastIndex?: number;
  /** The user's choice of property, which outlives edits. */
  private chosen?: { index: number; text?: string };
  /** A link's choice of subformula, until there is a report to find it in. */
  private linkedSubformula?: number;

  constructor(private readonly events: WorkbenchEvents) {
    // The engine is unpacked while the editor is built.
    this.engine.warmUp();
  }

  get property(): PropertyView | undefined {
    return this.report?.properties[this.propertyIndex];
  }

  /** What is selected or, while a check runs, what will be. */
  get selection(): Selection {
    if (!this.report) return { property: this.chosen?.index ?? this.lastIndex, subformula: this.linkedSubformula };
    return { property: Math.max(0, this.propertyIndex), subformula: this.subformula };
  }

  /** Whether places in the model's text are places in the editor. */
  get isCurrent(): boolean {
    return !this.isEdited && !this.isBroken;
  }

  listen(listener: (changed: Set<Shift>) => void) {
    this.listeners.push(listener);
  }

  /** Stops all work at once. A check is to follow. */
  touch() {
    this.round += 1;
    for (const session of [this.session, ...this.copies]) this.engine.cancelAll(session);
    for (const session of this.asides) this.spare.close(session);
    this.engine.close(this.candidate);
    this.candidate = 0;
    if (!this.isEdited) this.announce("status");
    this.isEdited = true;
  }

  /** Forgets the model, for another takes its place. */
  clear({ property, subformula }: Selection = {}) {
    this.touch();
    this.adopt(0, undefined);
    this.latest = undefined;
    this.isBroken = false;
    this.chosen = property === undefined ? undefined : { index: property };
    this.lastIndex = undefined;
    this.linkedSubformula = subformula;
  }

  /** Ends the worker. It starts again when needed. */
  stop() {
    this.engine.stop();
    this.spare.stop();
  }

  async check(request: Request) {
    this.touch();
    const { engine, round } = this;
    engine.shrink();
    this.spare.shrink();
    const session = engine.open(request);
    this.candidate = session;
    const watchdog = setTimeout(() => {
      if (round !== this.round || !engine.isStuck(STUCK_MS / 2)) return;
      engine.stop();
      this.check(request);
    }, STUCK_MS);
    const loading = engine.ask(session, { topic: "graph", ask: "names" });
    // Timed from here, so that starting the worker does not count.
    const started = loading.then(() => performance.now());
    const onProgress = (progress: Progress) => round === this.round && this.events.onProgress(progress);
    let early: CheckReport | undefined;
    const onEvent = (report: CheckReport) => {
      early = report;
      if (round === this.round && session === this.session) this.showEarly(report);
    };
    const checking = engine.ask(session, { topic: "check", ask: "report" }, { onProgress, onEvent });
    const isQuick = await Promise.race([checking, new Promise<false>((done) => setTimeout(done, QUICK_MS, false))]);
    if (!isQuick && round === this.round) this.events.onLong(checking);

    const loaded = await loading;
    if (round !== this.round) return;
    const names = "ok" in loaded ? loaded.ok : undefined;
    if (names?.language) {
      this.adopt(session, { ...names, language: names.language, request });
      [this.isEdited, this.isBroken, this.latest] = [false, false, undefined];
      if (early && !isQuick) this.showEarly(early);
    }
    const outcome = isQuick || (await checking);
    const milliseconds = performance.now() - (await started);
    clearTimeout(watchdog);
    if (round !== this.round) return;
    this.milliseconds = milliseconds;
    // If loading trapped, a later answer would come from a model that the views never got.
    const told = "failure" in loaded && loaded.failure.cause === "trap" ? loaded : outcome;
    this.finish("ok" in told ? told.ok : failedCheck(told.failure), session === this.session);
  }

  ask<T extends Topic, A extends Ask<T>>(
    command: Command<T, A>,
    options: AskOptions<Published<T, A>> = {},
  ): Task<Reply<T, A> | undefined> {
    const { model } = this;
    const engine = options.isAside ? this.spare : this.engine;
    const copies = options.isAside ? this.asides : this.copies;
    const request = { name: "", source: "", ...model?.request, ...options.with };
    const copy = options.with || options.isAside ? engine.open(request) : undefined;
    if (copy) copies.add(copy);
    const task = engine.ask<T, A>(copy ?? this.session, command, options);
    const reply = task.then((outcome) => {
      if (copy && copies.delete(copy)) engine.close(copy);
      if (model !== this.model) return undefined;
      if ("ok" in outcome) return outcome.ok;
      const { cause, message } = outcome.failure;
      if (cause === "closed" || (this.isEdited && cause === "refused")) return undefined;
      (options.onError ?? this.events.notify)(message);
      return undefined;
    });
    return Object.assign(reply, { cancel: task.cancel });
  }

  selectProperty(index: number) {
    this.chosen = { index, text: this.report?.properties[index]?.text };
    this.focusOn(index);
  }

  showEvidence(evidence: EvidenceView | undefined) {
    if (evidence === this.evidence) return;
    this.evidence = evidence;
    this.setCursor(undefined);
    this.announce("evidence");
  }

  setSubformula(id: number | undefined) {
    this.subformula = id;
    this.announce("subformula");
  }

  setCursor(cursor: Cursor | undefined) {
    this.cursor = cursor;
    this.announce("cursor");
  }

  private adopt(session: number, model: Model | undefined) {
    for (const old of [this.session, ...this.copies]) this.engine.close(old);
    this.copies.clear();
    Object.assign(this, { session, model, candidate: 0, propertyIndex: -1 });
    this.report = this.evidence = this.subformula = this.cursor = undefined;
    this.announce(...ALL_CHANGES);
  }

  /** Verdicts are shown as they come. Views get a report once it has a counterexample to look at. */
  private showEarly(report: CheckReport) {
    this.latest = report;
    this.phase = "checking";
    this.announce("status");
    if (report.properties.some(({ verdict }) => verdict === "fails")) this.offer(report);
  }

  /** A later report of the same check leaves the selection, and the runs that are on show, as they are. */
  private offer(report: CheckReport) {
    const earlier = this.report;
    for (const [index, { counterexample }] of earlier?.properties.entries() ?? []) {
      const property = report.properties[index];
      if (property?.counterexample && JSON.stringify(property.counterexample) === JSON.stringify(counterexample))
        property.counterexample = counterexample;
    }
    const wasOwn = this.evidence === this.property?.counterexample;
    this.report = report;
    this.announce("report");
    if (!earlier) this.selectIn(report);
    else if (report.fault) this.showEvidence(report.fault);
    else if (wasOwn && this.property?.counterexample) this.showEvidence(this.property.counterexample);
  }

  private finish(report: CheckReport, hasLoaded: boolean) {
    this.phase = report.stopped ? "stopped" : "ended";
    [this.isEdited, this.isBroken, this.latest] = [false, !hasLoaded, report];
    this.announce("status");
    if (hasLoaded) this.offer(report);
    // After the listeners, so that whoever hears of the result finds it on the page.
    queueMicrotask(() => this.events.onResult(report));
  }

  /** A run or a state that the user chose while the check ran stays chosen. */
  private selectIn(report: CheckReport) {
    const { evidence, cursor } = this;
    this.focusOn(this.preferredIndex(report.properties));
    this.showEvidence(evidence ?? report.fault ?? this.evidence);
    if (cursor) this.setCursor(cursor);
    const part = this.linkedSubformula;
    this.linkedSubformula = undefined;
    if (part !== undefined && this.property?.formula[part]) this.setSubformula(part);
  }

  private preferredIndex(properties: PropertyView[]): number {
    const { index = -1, text } = this.chosen ?? {};
    const choices = [
      properties[index]?.text === text && text !== undefined ? index : -1,
      properties.findIndex((property) => property.text === text),
      index < properties.length ? index : -1,
      properties.findIndex((property) => property.verdict === "fails"),
      properties.findIndex((property) => property.caveats.length > 0),
      properties.findIndex((property) => property.formula.length > 0),
    ];
    return choices.find((choice) => choice >= 0) ?? Math.min(0, properties.length - 1);
  }

  private focusOn(index: number) {
    this.lastIndex = Math.max(0, index);
    if (index !== this.propertyIndex) {
      this.propertyIndex = index;
      this.setSubformula(undefined);
      this.announce("property");
    }
    const { counterexample, witness, caveats } = this.property ?? {};
    this.showEvidence(counterexample ?? witness ?? caveats?.find((caveat) => caveat.trace)?.trace);
  }

  /** Changes made together are heard of together. */
  private announce(...shifts: Shift[]) {
    if (this.pending.size === 0) queueMicrotask(() => this.flush());
    for (const shift of shifts) this.pending.add(shift);
  }

  private flush() {
    const changed = new Set(this.pending);
    this.pending.clear();
    for (const listener of this.listeners) listener(changed);
  }
}
