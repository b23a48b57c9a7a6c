// Reports for when the engine itself gave none, so that callers meet one shape whatever happened.
import type { CheckReport, DiagnosticView } from "#wasm";
import type { Failure } from "./protocol";

export function diagnosticsOf({ cause, message }: Failure): DiagnosticView[] {
  const code = cause === "refused" ? "request" : "internal";
  return [{ severity: "error", code, message, line: 1, column: 1, from: 0, to: 0 }];
}

export const failedCheck = (failure: Failure): CheckReport => ({
  diagnostics: diagnosticsOf(failure),
  states: 0,
  transitions: 0,
  depth: 0,
  complete: false,
  reduced: false,
  peakStates: 0,
  storeBytes: 0,
  properties: [],
  unreached: [],
});
