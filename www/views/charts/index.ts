// The Charts view.
import { empty } from "../../ui/controls";
import type { ViewDefinition } from "../view";

export const charts: ViewDefinition = {
  title: "Charts",
  applies: () => false,
  create: () => ({ element: empty("Charts"), update() {} }),
};
