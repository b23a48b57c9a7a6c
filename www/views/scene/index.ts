// The Scene view.
import { empty } from "../../ui/controls";
import type { ViewDefinition } from "../view";

export const scene: ViewDefinition = {
  title: "Scene",
  applies: () => false,
  create: () => ({ element: empty("Scene"), update() {} }),
};
