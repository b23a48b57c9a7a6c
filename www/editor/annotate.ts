// Puts the engine's findings into the editor: errors, verdicts, marks and diffs.
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { Range } from "@codemirror/state";
import { Decoration } from "@codemirror/view";
import type { DiagnosticView, FixView, SpanView, TextEditView } from "#wasm";
import type { Tone } from "../ui/controls";
import { h, prose } from "../ui/dom";
import type { Editor, FileName } from ".";
import { type Change, changesBetween } from "./diff";
import { setLayer, widgetAt } from "./layers";

export interface Mark {
  span: SpanView;
  tone: Tone;
  /** From 0 to 1, for shading by degree. */
  strength?: number;
  title?: string;
}

/** Edits of the model's text, or the whole new text of one file: the main one, unless `file` says otherwise. */
export type TextChange = readonly TextEditView[] | { file?: string; text: string };

const filesOf = (editor: Editor): FileName[] => [undefined, ...editor.extraFiles];

/** Replaces one layer in every file. */
function decorate<Item extends { span: Pick<SpanView, "file" | "from" | "to"> }>(
  editor: Editor,
  name: string,
  items: readonly Item[],
  draw: (item: Item, lineEnd: number) => Range<Decoration> | Range<Decoration>[],
) {
  for (const file of filesOf(editor)) {
    const { doc } = editor.stateOf(file);
    const own = items.filter(({ span }) => span.file === file && span.to <= doc.length);
    const ranges = own.flatMap((item) => draw(item, doc.lineAt(item.span.to).to));
    editor.dispatch(file, { effects: setLayer.of({ name, ranges }) });
  }
}

const markOver = ({ from, to }: { from: number; to: number }, spec: Parameters<typeof Decoration.mark>[0]) =>
  from < to ? [Decoration.mark(spec).range(from, to)] : [];

export function showMarks(editor: Editor, layer: string, marks: readonly Mark[]) {
  decorate(editor, layer, marks, ({ span, tone, strength = 0.5, title }) => {
    const style = `--strength:${Math.round(8 + 24 * Math.min(1, strength))}%`;
    return markOver(span, { class: `marked tone-${tone}`, attributes: { style, ...(title && { title }) } });
  });
}

export function showUnreached(editor: Editor, spans: readonly SpanView[]) {
  const spec = { class: "unreached", attributes: { title: "No run reaches this" } };
  const items = spans.map((span) => ({ span }));
  decorate(editor, "unreached", items, ({ span }) => markOver(span, spec));
}

/** Each goes at the end of its span's last line. */
export function showBadges(editor: Editor, badges: readonly { span: SpanView; make(): HTMLElement }[]) {
  decorate(editor, "badges", badges, ({ make }, lineEnd) => widgetAt(lineEnd, make));
}

export function showDiagnostics(editor: Editor, all: readonly DiagnosticView[], onFix: (fix: FixView) => void) {
  for (const file of filesOf(editor)) {
    const state = editor.stateOf(file);
    const own = all.filter((diagnostic) => diagnostic.file === file);
    const diagnostics = own.map(
      ({ from, to, severity, message, fix }): Diagnostic => ({
        from: Math.min(from, state.doc.length),
        to: Math.min(to, state.doc.length),
        severity,
        message,
        renderMessage: () => h("span", {}, prose(message)),
        actions: fix && [{ name: fix.title, apply: () => onFix(fix) }],
      }),
    );
    editor.dispatch(file, setDiagnostics(state, diagnostics));
  }
}

export function changesOf(editor: Editor, change: TextChange): Map<FileName, Change[]> {
  if ("text" in change) {
    const { file, text } = change;
    return new Map(editor.has(file) ? [[file, changesBetween(editor.text(file), text.replace(/\r\n?/g, "\n"))]] : []);
  }
  const inFile = (file: FileName) =>
    change.filter((edit) => edit.file === file).map(({ from, to, text }) => ({ from, to, insert: text }));
  return new Map(filesOf(editor).flatMap((file) => (inFile(file).length > 0 ? [[file, inFile(file)]] : [])));
}

export function revealChanges(editor: Editor, changes: Map<FileName, Change[]>) {
  const [first] = changes;
  if (first?.[1].length) editor.reveal(first[0], first[1][0].from);
}

export function showPreview(editor: Editor, change: TextChange = []) {
  const changes = changesOf(editor, change);
  const items = [...changes].flatMap(([file, all]) =>
    all.map(({ insert, ...range }) => ({ insert, span: { file, ...range } })),
  );
  decorate(editor, "preview", items, ({ span, insert }) => [
    ...markOver(span, { tagName: "del" }),
    ...(insert ? [widgetAt(span.to, () => h("ins", {}, insert), 0)] : []),
  ]);
  revealChanges(editor, changes);
}
