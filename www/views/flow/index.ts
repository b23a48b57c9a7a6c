// The Flow view.
import { empty } from "../../ui/controls";
import type { ViewDefinition } from "../view";

export const flow: ViewDefinition = {
  title: "Flow",
  applies: () => false,
  create: () => ({ element: empty("Flow"), update() {} }),
};
