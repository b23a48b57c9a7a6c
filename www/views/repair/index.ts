// The Repair view.
import { empty } from "../../ui/controls";
import type { ViewDefinition } from "../view";

export const repair: ViewDefinition = {
  title: "Repair",
  applies: () => false,
  create: () => ({ element: empty("Repair"), update() {} }),
};
