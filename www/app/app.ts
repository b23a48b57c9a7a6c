// The inside of the element: the editor and verdicts on the left, the views on the right, and what joins them.
import type { CheckReport, Request } from "#wasm";
import { Editor } from "../editor";
import { changesOf, revealChanges, showPreview } from "../editor/annotate";
import { languageOf, nameIn, recognise } from "../editor/languages";
import { ORIGINAL, type Work } from "../storage/work";
import { fill, h, prose } from "../ui/dom";
import type { Options, TextChange } from "../views/view";
import type { Frame } from "./context";
import { Exercise } from "./exercise";
import { FileTabs } from "./file-tabs";
import { annotate } from "./margins";
import { Pane } from "./pane";
import { splitter } from "./splitter";
import { Verdicts } from "./verdicts";
import { Workbench } from "./workbench";

/** The pause in typing after which the text is checked. */
const PAUSE_MS = 160;

export class App implements Frame {
  readonly bench: Workbench;
  readonly editor: Editor;
  readonly pane: Pane;
  readonly verdicts: Verdicts;
  readonly fileTabs: FileTabs;
  /** Above the editor: room for lasting notes, such as the goal of an exercise. */
  readonly panel = h("div", { class: "panel" });
  readonly element: HTMLElement;
  readonly shared = new Map<string, unknown>();
  readonly linkSavers = new Map<string, () => unknown>();
  linked = new Map<string, unknown>();
  options: Options = {};
  forbidsRepair = false;
  /** Hears each change that the user makes to the texts or the options. */
  onEdit = () => {};
  private readonly toast = h("div", { class: "toast", role: "status" });
  private readonly exercise: Exercise;
  private pause = 0;
  private toastTimer = 0;

  constructor(root: ShadowRoot, onResult: (report: CheckReport) => void) {
    this.bench = new Workbench({
      onResult,
      onLong: (task) => this.verdicts.progress.during(task, "Checking"),
      onProgress: (progress) => this.verdicts.progress.show(progress),
      notify: (sentence) => this.notify(sentence),
    });
    this.editor = new Editor(root, {
      onEdit: (pasted) => this.edited(pasted),
      onFiles: () => this.fileTabs.refresh(),
      onLocked: () => this.notify("That line is read-only."),
      modelNames: () => [...(this.bench.model?.variables ?? []), ...(this.bench.model?.names ?? [])],
    });
    this.fileTabs = new FileTabs(this.editor, (name) => this.rename(name));
    this.editor.load({ name: "", source: "", files: {} });
    this.bench.listen((changed) => annotate(this, changed));
    this.pane = new Pane(this);
    this.verdicts = new Verdicts(this);
    this.exercise = new Exercise(this);
    this.panel.append(this.exercise.element);
    const text = h(
      "div",
      { class: "source" },
      this.fileTabs.element,
      this.panel,
      this.editor.element,
      this.verdicts.element,
    );
    const body = h("div", { class: "body" }, text, splitter(), this.pane.element);
    this.element = h("div", { class: "app" }, body, this.toast);
  }

  /** The texts and options, as a draft keeps them. */
  get work(): Work {
    const locked = this.editor.lockedLines;
    return { ...this.editor.texts, options: this.options, locked: locked.length > 0 ? locked : undefined };
  }

  /** The work with the user's place in it, as a link keeps it. */
  get place(): Work {
    const saved = [...this.linkSavers].map(([key, save]) => [key, save()]);
    const views = Object.fromEntries([...this.linked, ...saved]);
    return { ...this.work, view: this.pane.current, property: Math.max(0, this.bench.propertyIndex), views };
  }

  get isExercise(): boolean {
    return this.editor.has(ORIGINAL);
  }

  get mayRepair(): boolean {
    return !this.forbidsRepair && !this.isExercise;
  }

  get request(): Request {
    return { ...this.options, ...this.editor.texts, lockedLines: this.editor.lockedLines };
  }

  load(work: Work) {
    this.bench.clear(work.property);
    this.options = work.options;
    this.linked = new Map(Object.entries(work.views ?? {}));
    this.editor.load(work);
    this.editor.lock(work.locked ?? []);
    this.exercise.reset();
    fill(this.toast);
    this.pane.open(work.view);
    this.check();
  }

  /** Checks again after this long, unless asked once more before then. */
  check(delay = 0) {
    this.bench.touch();
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.bench.check(this.request), delay);
  }

  /** Ends all work, until the next check. */
  stop() {
    clearTimeout(this.pause);
    this.bench.touch();
    this.bench.stop();
  }

  setOptions(options: Options) {
    const merged = Object.entries({ ...this.options, ...options });
    this.options = Object.fromEntries(merged.filter(([, value]) => value !== undefined));
    this.check();
    this.onEdit();
  }

  rename(name: string) {
    this.editor.rename(name);
    this.check();
    this.onEdit();
  }

  apply(change: TextChange): boolean {
    const { editor } = this;
    if (this.bench.isEdited) return false;
    const changes = changesOf(editor, change);
    if (changes.size === 0 || !editor.change(changes)) return false;
    revealChanges(editor, changes);
    this.check();
    return true;
  }

  open(view: string) {
    if (!this.offers(view)) return;
    this.pane.open(view);
    // On a narrow screen the views are below the fold.
    const { top } = this.pane.element.getBoundingClientRect();
    if (top > innerHeight - 160 && this.element.matches(":focus-within")) scrollBy({ top: top - innerHeight / 3 });
  }

  offers(view: string): boolean {
    return this.pane.offers(view);
  }

  isShowing(view: string): boolean {
    return this.pane.current === view;
  }

  notify(sentence: string) {
    fill(this.toast, h("p", {}, prose(sentence)));
    clearTimeout(this.toastTimer);
    this.toastTimer = setTimeout(() => fill(this.toast), 3000 + 50 * sentence.length);
  }

  private edited(pasted?: string) {
    const { editor } = this;
    showPreview(editor);
    // A paste that makes up most of the text is a new model, perhaps in another language.
    const isWhole = pasted && editor.shown === undefined && 2 * pasted.length > editor.stateOf(undefined).doc.length;
    const language = isWhole && recognise(pasted);
    if (language && language !== languageOf(editor.name) && !this.isExercise) {
      editor.rename(nameIn(language, "model"));
      this.notify(`Read as ${language.name}.`);
    }
    this.check(PAUSE_MS);
    this.onEdit();
  }
}
