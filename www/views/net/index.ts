// The Net view.
import { empty } from "../../ui/controls";
import type { ViewDefinition } from "../view";

export const net: ViewDefinition = {
  title: "Net",
  applies: () => false,
  create: () => ({ element: empty("Net"), update() {} }),
};
