// Building elements. Strings always become text nodes, so a user's text can never become markup.

export type Child = Node | string | number | false | null | undefined | readonly Child[];

type Handlers = { [Name in keyof HTMLElementEventMap as `on${Name}`]?: (event: HTMLElementEventMap[Name]) => unknown };
/** Attributes by their HTML names, and handlers as `onclick`. `false` and `undefined` leave an attribute out. */
export type Attributes = Handlers & { [name: string]: unknown };

function nodesOf(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child === false || child === null || child === undefined) return [];
  return [child instanceof Node ? child : String(child)];
}

/** Replaces an element's children. */
export function fill<Parent extends ParentNode>(parent: Parent, ...children: Child[]): Parent {
  const fragment = document.createDocumentFragment();
  for (const node of nodesOf(children)) fragment.append(node);
  parent.replaceChildren(fragment);
  return parent;
}

const FOCUSABLE = "button, input, select, textarea, summary, a[href], [tabindex]";

/** As `fill`, but a focus that was inside moves to the one control with the same words, or else the same place. */
export function refill(parent: HTMLElement, ...children: Child[]) {
  const controls = () => [...parent.querySelectorAll<HTMLElement>(FOCUSABLE)];
  const focused = (parent.getRootNode() as ShadowRoot).activeElement;
  const place = focused && parent.contains(focused) ? controls().indexOf(focused as HTMLElement) : -1;
  fill(parent, children);
  if (place < 0) return;
  const now = controls();
  const twins = now.filter((control) => control.textContent === focused?.textContent);
  const same = twins.length === 1 ? twins[0] : twins.find((control) => control === focused);
  (same ?? now[place] ?? now.at(-1))?.focus({ preventScroll: true });
}

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (value === undefined || value === null) continue;
    else if (name === "style") element.style.cssText = String(value);
    else if (name.startsWith("aria-")) element.setAttribute(name, String(value));
    else if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, children);
}

export function svg(tag: string, attributes: Record<string, string | number | undefined>, ...children: Child[]) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined) element.setAttribute(name, `${value}`);
  return fill(element, children);
}

/** A sentence from the engine, in which `backticks` mark code. */
export function prose(sentence: string): Child[] {
  return sentence.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/** Scrolls one box to show an element in it. `scrollIntoView` would scroll the host's page as well. */
export function scrollWithin(box: HTMLElement, element: Element) {
  const outer = box.getBoundingClientRect();
  const inner = element.getBoundingClientRect();
  box.scrollTop += Math.min(inner.top - outer.top, Math.max(0, inner.bottom - outer.bottom));
  box.scrollLeft += Math.min(inner.left - outer.left, Math.max(0, inner.right - outer.right));
}

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
