// The Stores view.
import { empty } from "../../ui/controls";
import type { ViewDefinition } from "../view";

export const stores: ViewDefinition = {
  title: "Stores",
  applies: () => false,
  create: () => ({ element: empty("Stores"), update() {} }),
};
