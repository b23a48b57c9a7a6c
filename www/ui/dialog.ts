// A modal dialog, which is removed again when it closes.
import { iconButton } from "./controls";
import { type Child, h } from "./dom";

export function showDialog(
  parent: HTMLElement,
  title: string,
  kind: "wide" | "plain",
  content: (close: () => void) => Child,
) {
  const dialog = h("dialog", { class: `dialog ${kind}`, "aria-label": title });
  const close = () => dialog.close();
  const head = h("div", { class: "dialog-head" }, h("h2", {}, title), iconButton("cross", "Close", close));
  dialog.append(head, h("div", { class: "dialog-body" }, content(close)));
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("pointerdown", (event) => event.target === dialog && close());
  parent.append(dialog);
  dialog.showModal();
}
