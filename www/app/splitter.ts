// The handle between the two sides, moved by dragging or by the arrow keys.
import { clamp } from "../draw/geometry";
import { h } from "../ui/dom";

export function splitter(): HTMLElement {
  let share = 46;
  const about = { role: "separator", "aria-orientation": "vertical", "aria-label": "Width of the editor" };
  const handle = h("div", { class: "splitter", tabindex: 0, ...about, "aria-valuenow": share });
  function moveTo(percent: number) {
    share = clamp(percent, 22, 75);
    handle.setAttribute("aria-valuenow", share.toFixed());
    handle.parentElement?.style.setProperty("--split", `${share}%`);
  }
  handle.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    handle.setPointerCapture(event.pointerId);
  });
  handle.addEventListener("pointermove", (event) => {
    const box = handle.parentElement?.getBoundingClientRect();
    if (box && handle.hasPointerCapture(event.pointerId)) moveTo((100 * (event.clientX - box.left)) / box.width);
  });
  handle.addEventListener("keydown", ({ key }) => moveTo(share + ({ ArrowLeft: -3, ArrowRight: 3 }[key] ?? 0)));
  return handle;
}
