// The Strategies view.
import { empty } from "../../ui/controls";
import type { ViewDefinition } from "../view";

export const search: ViewDefinition = {
  title: "Strategies",
  applies: () => false,
  create: () => ({ element: empty("Strategies"), update() {} }),
};
