// The NAYO view.
import { empty } from "../../ui/controls";
import type { ViewDefinition } from "../view";

export const nayo: ViewDefinition = {
  title: "NAYO",
  applies: () => false,
  create: () => ({ element: empty("NAYO"), update() {} }),
};
