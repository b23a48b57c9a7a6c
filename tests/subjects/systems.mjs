// The scalable classics from which the subjects are made. Each is correct: its property holds.

const upTo = (n) => Array.from({ length: n }, (_, index) => index + 1);
const indent = (lines) => lines.flat(Infinity).map((line) => `  ${line}`);
const task = (name, ...body) => [`task ${name} is`, indent(body), `end ${name};`, ""];
const repeat = (...body) => ["loop", indent([body, "exit when done;"]), "end loop;"];
const serve = (...ways) =>
  repeat(
    ways.map((way, index) => [index ? "or" : "select", indent([way])]),
    "end select;",
  );
const text = (...lines) => lines.flat(Infinity).join("\n");

/** Customers prepay, and the operator lets one at a time use the pump. */
const gasStation = (n) =>
  text(
    "busy : boolean := false;\n",
    upTo(n).map((i) =>
      task(
        `Customer${i}`,
        repeat("call Operator.prepay;", "call Pump.start;", "call Pump.stop;", "call Operator.change;"),
      ),
    ),
    task("Pump", repeat("accept activate;", "accept start;", "accept stop;", "call Operator.charge;")),
    task(
      "Operator",
      serve(
        ["when not busy => accept prepay;", "busy := true;", "call Pump.activate;"],
        ["accept charge;", "accept change;", "busy := false;"],
      ),
    ),
    "property served_in_turn over prepay, start, stop, change is",
    "  idle: prepay -> paid\n  paid: start -> pumping\n  pumping: stop -> owed\n  owed: change -> idle",
    "  accepting idle, paid, pumping, owed\nend;",
  );

/** A controller admits many readers or one writer. */
const readersWriters = (n) =>
  text(
    `readers : 0..${n} := 0;\nwriting : boolean := false;\n`,
    upTo(n).map((i) => task(`Reader${i}`, repeat("call Control.start_read;", "event read;", "call Control.end_read;"))),
    upTo(n).map((i) => task(`Writer${i}`, repeat("call Control.start_write;", "call Control.end_write;"))),
    task(
      "Control",
      serve(
        ["when not writing => accept start_read;", "readers := readers + 1;"],
        ["accept end_read;", "readers := readers - 1;"],
        ["when readers = 0 and not writing => accept start_write;", "writing := true;"],
        ["accept end_write;", "writing := false;"],
      ),
    ),
    "property no_read_while_writing over end_write never start_write read",
  );

/** Each takes the lower of its two forks first. */
const philosophers = (n) =>
  text(
    upTo(n).map((i) => {
      const forks = [i, (i % n) + 1].sort((a, b) => a - b);
      const each = (entry) => forks.map((fork) => `call Fork${fork}.${entry};`);
      return task(`Philosopher${i}`, repeat(each("up"), `event eat${i};`, `event think${i};`, each("down")));
    }),
    upTo(n).map((i) => task(`Fork${i}`, repeat("accept up;", "accept down;"))),
    "property neighbours_take_turns over think1, think2 never eat1 eat2 | eat2 eat1",
  );

/** A station uses the medium only while it has the token, which starts at the first. */
const tokenRing = (n) =>
  text(
    upTo(n).map((i) => {
      const use = ["if wants then", "  event enter;", "  event leave;", "end if;", `call Station${(i % n) + 1}.token;`];
      return task(`Station${i}`, repeat(i === 1 ? [use, "accept token;"] : ["accept token;", use]));
    }),
    "property exclusion over leave never enter enter",
  );

/** Milner's scheduler starts its clients in turn, and lets them finish in any order. */
const scheduler = (n) =>
  text(
    upTo(n).map((i) => {
      const turn = [`call Client${i}.start;`, `call Cycler${(i % n) + 1}.go;`, "accept finish;"];
      return [
        task(`Cycler${i}`, repeat(i === 1 ? [turn, "accept go;"] : ["accept go;", turn])),
        task(`Client${i}`, repeat("accept start;", `call Cycler${i}.finish;`)),
      ];
    }),
    "property first_then_second matches (Client1.start Client2.start)* Client1.start?",
  );

/** Producers and consumers share a buffer of two places. */
const boundedBuffer = (n) =>
  text(
    "count : 0..2 := 0;\n",
    upTo(n).map((i) => task(`Producer${i}`, repeat("event make;", "call Buffer.put;"))),
    upTo(n).map((i) => task(`Consumer${i}`, repeat("call Buffer.get;", "event use;"))),
    task(
      "Buffer",
      serve(
        ["when count < 2 => accept put;", "count := count + 1;"],
        ["when count > 0 => accept get;", "count := count - 1;"],
      ),
    ),
    "property within_bounds is",
    "  empty: put -> half\n  half: put -> full, get -> empty\n  full: get -> half",
    "  accepting empty, half, full\nend;",
  );

export const systems = {
  "gas-station-4": gasStation(4),
  "readers-writers-3": readersWriters(3),
  "philosophers-5": philosophers(5),
  "token-ring-5": tokenRing(5),
  "scheduler-5": scheduler(5),
  "bounded-buffer-3": boundedBuffer(3),
};
