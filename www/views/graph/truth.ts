// Where the subformula that the user clicked is true.
import type { StateView } from "#wasm";
import type { Context } from "../view";

/** By state key, leaving out states for which it is not known. Nothing if no subformula is chosen. */
export async function truthOf(
  context: Context,
  states: readonly StateView[],
): Promise<Map<string, boolean> | undefined> {
  const { subformula, propertyIndex: property } = context;
  if (subformula === undefined) return undefined;
  const command = { topic: "check", ask: "truth", property, states: states.map(({ key }) => key) };
  const reply = await context.ask<{ truth: (boolean | null)[][] }>(command);
  if (!reply) return undefined;
  const known = states.map(({ key }, at) => [key, reply.truth[at][subformula]] as const);
  return new Map(known.filter((entry): entry is [string, boolean] => typeof entry[1] === "boolean"));
}
