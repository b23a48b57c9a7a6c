// Gives a view its window on the element.
import type { Editor } from "../editor";
import { showMarks, showPreview } from "../editor/annotate";
import type { Context, Mark, Model, Options, TextChange } from "../views/view";
import type { Workbench } from "./workbench";

/** The parts of the element that its panels work through. */
export interface Frame {
  readonly bench: Workbench;
  readonly editor: Editor;
  readonly options: Options;
  /** Whether the text is an exercise, which is marked under its author's fairness. */
  readonly isExercise: boolean;
  /** False where the author wants learners to mend the model themselves. */
  readonly mayRepair: boolean;
  readonly shared: Map<string, unknown>;
  /** What views keep in a link: how to ask each for it, and what the opened link held. */
  readonly linkSavers: Map<string, () => unknown>;
  readonly linked: Map<string, unknown>;
  setOptions(options: Options): void;
  apply(change: TextChange): boolean;
  open(view: string): void;
  offers(view: string): boolean;
  isShowing(view: string): boolean;
  notify(sentence: string): void;
}

/** What a view has put in the editor, which is shown only while the view is in sight. */
export interface Traces {
  marks: readonly Mark[];
  preview?: TextChange;
}

export function contextFor(name: string, frame: Frame, traces: Traces, isInSight: () => boolean): Context {
  const { bench, editor } = frame;
  // A view's timers may outlast a model that is cleared, so they keep seeing the last one.
  let model = bench.model as Model;
  const mayDraw = () => isInSight() && bench.isCurrent;
  return {
    get model() {
      model = bench.model ?? model;
      return model;
    },
    get report() {
      return bench.report;
    },
    get property() {
      return bench.property;
    },
    get propertyIndex() {
      return bench.propertyIndex;
    },
    get evidence() {
      return bench.evidence;
    },
    get subformula() {
      return bench.subformula;
    },
    get cursor() {
      return bench.cursor;
    },
    get options() {
      return frame.options;
    },
    editor: {
      mark(marks) {
        traces.marks = marks;
        if (mayDraw()) showMarks(editor, "view", marks);
      },
      preview(change) {
        traces.preview = change;
        if (mayDraw() || !change) showPreview(editor, change);
      },
      reveal: (span) => bench.isCurrent && editor.reveal(span.file, span.from),
      apply: (change) => !bench.isBroken && frame.apply(change),
      openFile: (file, text = "") => (editor.has(file) ? editor.show(file) : editor.addFile(file, text)),
    },
    ask: (command, options) => bench.ask(command, options),
    selectProperty: (index) => bench.selectProperty(index),
    showEvidence: (evidence) => bench.showEvidence(evidence),
    setCursor: (cursor) => bench.setCursor(cursor && { ...cursor, by: name }),
    setOptions: (options) => frame.setOptions(options),
    open: (view) => frame.open(view),
    notify: (sentence) => frame.notify(sentence),
    shared<Value>(key: string, make: () => Value) {
      if (!frame.shared.has(key)) frame.shared.set(key, make());
      return frame.shared.get(key) as Value;
    },
    saveInLink: (key, save) => frame.linkSavers.set(key, save),
    takeFromLink(key) {
      const value = frame.linked.get(key);
      frame.linked.delete(key);
      return value;
    },
  };
}
