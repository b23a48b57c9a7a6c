// Decorations in named layers, each replaced as a whole by its owner and moved along by edits.
import { type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

export const setLayer = StateEffect.define<{ name: string; ranges: Range<Decoration>[] }>();

export const layers = StateField.define<Map<string, DecorationSet>>({
  create: () => new Map(),
  update(before, { changes, effects }) {
    const after = new Map([...before].map(([name, set]) => [name, set.map(changes)]));
    for (const effect of effects) {
      if (effect.is(setLayer)) after.set(effect.value.name, Decoration.set(effect.value.ranges, true));
    }
    return after;
  },
  provide: (field) => EditorView.decorations.computeN([field], (state) => [...state.field(field).values()]),
});

class Widget extends WidgetType {
  constructor(readonly toDOM: () => HTMLElement) {
    super();
  }
}

export const widgetAt = (position: number, make: () => HTMLElement, side = 1) =>
  Decoration.widget({ widget: new Widget(make), side }).range(position);
