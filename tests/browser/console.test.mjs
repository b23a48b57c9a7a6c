// The console, defines in the options, and firing transitions in a net.
import assert from "node:assert/strict";
import { test } from "node:test";
import { afterCheck, openPage, pickOnCanvas, pointAt, replaceText, verdictsOf } from "./harness.mjs";

const SQUARES = `#ifndef N
#define N 5
#endif
active proctype P() {
  int i;
  for (i : 1 .. N) { printf("%d ", i * i) }
}`;

const shows = (page, text, name = "Output") =>
  page
    .getByRole("region", { name, exact: true })
    .filter({ hasText: new RegExp(`^${text}$`) })
    .waitFor();

test("a program that only prints opens in the console, already run, and runs again when it changes", async (t) => {
  const page = await openPage(t, { name: "squares.pml", source: SQUARES });
  await shows(page, "1 4 9 16 25 ");
  await page.getByText(/^Ended after/).waitFor();

  await page.locator(".console-text span", { hasText: "9" }).click();
  await shows(page, "1 4 9 ");
  await page.getByText("2 more steps print after this one.").waitFor();
  await page.keyboard.press("End");
  await shows(page, "1 4 9 16 25 ");

  await afterCheck(page, () => replaceText(page, SQUARES.replace("i * i", "i + i")));
  await shows(page, "2 4 6 8 10 ");
  await page.getByRole("button", { name: "Options" }).click();
  await page.getByLabel("Defines").fill("N = 3");
  await afterCheck(page, () => page.keyboard.press("Enter"));
  await shows(page, "2 4 6 ");
});

test("the console shows output by process, as text, and says why nothing moves", async (t) => {
  const source = `active [2] proctype P() { printf("<b>%d", _pid); printf("!"); false }`;
  const page = await openPage(t, { name: "m.pml", source: source.replace("false", "end: false") });
  await page.getByText(/^No process can move after 4 steps/).waitFor();
  await page.getByLabel("By process").check();
  await shows(page, "<b>0!", "Output of P[0]");
  await shows(page, "<b>1!", "Output of P[1]");
});

test("a link keeps its defines", async (t) => {
  const source = "MODULE main DEFINE N := 2; VAR n : 0..N; INVARSPEC n < 3";
  const page = await openPage(t, { name: "m.smv", source, options: { defines: { N: "3" } } });
  await page.getByRole("button", { name: "Options" }).click();
  assert.equal(await page.getByLabel("Defines").inputValue(), "N=3");
  await page.getByLabel("Defines").fill("");
  assert.deepEqual(verdictsOf(await afterCheck(page, () => page.keyboard.press("Enter"))), ["holds"]);
});

test("a net asks for a binding however many come before it, and says when a marking is dead", async (t) => {
  const source = `colset N = int with 1..300; var n : N; place Go = 1; place Got : N;
    transition early { in Go; out Got: n }
    transition late { in Go; out Got: n }`;
  const page = await openPage(t, { name: "m.cpn", source, view: "net" });
  await page.getByRole("button", { name: "Start again" }).click();
  await pickOnCanvas(page, /^late: click to fire/);
  await page.getByLabel("Find a binding").fill("287");
  await page.getByRole("button", { name: /late.*287/ }).click();
  await page.getByText("This marking is dead").waitFor();
  await pickOnCanvas(page, /^Got \(N\): 287/);
});

test("a tooltip under a resting pointer changes when its transition fires", async (t) => {
  const source = "place Go = 1; place Gone; transition leave { in Go; out Gone }";
  const page = await openPage(t, { name: "m.cpn", source, view: "net" });
  await page.getByRole("button", { name: "Start again" }).click();
  await pointAt(page, /^leave: click to fire/);
  await page.mouse.down();
  await page.mouse.up();
  await page.locator(".tooltip:visible", { hasText: /^leave(?!: click to fire)/ }).waitFor();
});
