// A program written against any release keeps working: its requests are accepted, and reports only gain fields.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import * as namespace from "../../pkg/index.js";
import { inRoot } from "../../tools/setup.mjs";

const calls = { ...namespace };

/** `actual` without the fields that `saved` lacks. A saved `"<string>"` or `"<number>"` promises only the type. */
function narrowed(actual, saved) {
  if (saved === `<${typeof actual}>`) return saved;
  if (Array.isArray(saved) && Array.isArray(actual)) return saved.map((item, index) => narrowed(actual[index], item));
  if (saved?.constructor !== Object || actual?.constructor !== Object) return actual;
  return Object.fromEntries(Object.entries(saved).map(([key, item]) => [key, narrowed(actual[key], item)]));
}

for (const file of readdirSync(inRoot("tests/fixtures")).filter((name) => name.endsWith(".calls.json"))) {
  JSON.parse(readFileSync(inRoot("tests/fixtures", file), "utf8")).forEach(({ call, request, report }, index) => {
    test(`${file}, call ${index + 1}: ${call} of ${request.name}`, async () => {
      const actual = await calls[call](request);
      assert.deepEqual(narrowed(actual, report), report);
      assert.equal(actual.diagnostics.length, report.diagnostics.length);
    });
  });
}
