// Random search: its speed, how much of the examples it covers, and a bug in a model too large to search in full.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { check, nayo } from "../pkg/index.js";

const EXAMPLES = new URL("../www/examples/", import.meta.url);
const example = (name) => ({ name, source: readFileSync(new URL(name, EXAMPLES), "utf8") });
const SEARCHES = 100_000;

/** Before they take tickets the clients are independent, so the states of n clients are a power of those of one. */
async function leastStates({ name, source }) {
  const clients = Number(source.match(/#define CLIENTS (\d+)/)[1]);
  async function beforeTickets(count) {
    const held = source.replace(/(?<=#define CLIENTS )\d+/, count).replace("atomic {", "atomic { false;");
    return (await check({ name, source: held, countStates: true })).states;
  }
  const alone = await beforeTickets(1);
  assert.equal(await beforeTickets(5), alone ** 5);
  return alone ** clients;
}

export default async function ({ figure, median }) {
  const cruise = example("cruise-control.fsm");
  const time = await median(async () => {
    assert.equal((await nayo({ ...cruise, searches: SEARCHES })).reached.length, SEARCHES);
  });
  figure("Random searches of cruise-control.fsm", (1000 * SEARCHES) / time, "a second", { atLeast: 20_000 });
  const runs = await Promise.all(Array.from({ length: 20 }, (_, seed) => nayo({ ...cruise, seed, maxStates: 1 })));
  const nodes = runs[0].graph.orNodes + runs[0].graph.andNodes;
  figure("Its nodes", nodes);
  figure("Its plateau, the latest of 20 seeds", Math.max(...runs.map((run) => run.plateau ?? Infinity)), "searches", {
    atMost: nodes,
  });

  for (const name of readdirSync(EXAMPLES).filter((file) => /\.(fsm|pml|smv)$/.test(file))) {
    const { exhaustive, reached } = await nayo({
      ...example(name),
      countStates: true,
      maxStates: 300_000,
      maxSeconds: 6,
    });
    if (!exhaustive?.complete) continue;
    const { goals, covered } = exhaustive;
    figure(`${name}: of ${goals} reachable goals, in ${reached.length} searches`, (100 * covered) / goals, "%");
  }

  const tickets = example("ticket-lock.pml");
  figure("States of ticket-lock.pml, at least", await leastStates(tickets), "", { atLeast: 1e9 });
  let slowest = 0;
  for (let seed = 0; seed < 10; seed++) {
    const start = performance.now();
    const { properties } = await nayo({ ...tickets, seed, searches: 0 });
    slowest = Math.max(slowest, performance.now() - start);
    assert.equal(properties.find(({ kind }) => kind === "assert").status, "confirmed");
  }
  figure("Its bug confirmed by a whole call, the slowest of 10 seeds", slowest, "ms", { atMost: 1000 });
}
