// The Steps view.
import { empty } from "../../ui/controls";
import type { ViewDefinition } from "../view";

export const trace: ViewDefinition = {
  title: "Steps",
  applies: () => false,
  create: () => ({ element: empty("Steps"), update() {} }),
};
