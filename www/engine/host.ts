// Runs the wasm: keeps models loaded, and advances their jobs in turn, a slice each.
// After a trap it makes a new instance, in which models load again when next asked about.
import makeGlue from "built:glue";
import { XzReadableStream } from "xz-decompress";
import type { Job, Request, Session } from "#wasm";
import type { News, Order, Outcome } from "./protocol";
import type { Wasm } from "./wasm";

const SLICE_MS = 10;
const PROGRESS_MS = 50;
/** Wasm memory never shrinks, so an instance that grew past this is replaced at the first chance. */
const KEPT_BYTES = 256 << 20;

interface Running {
  session: number;
  job: Job;
  reported: number;
  hasRun?: boolean;
  hasPublished?: boolean;
}

async function compile(wasm: Wasm): Promise<WebAssembly.Module> {
  if (typeof wasm !== "string") return wasm;
  const [format, data] = wasm.split(",");
  const text = atob(data);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  // No Blob on the way in or out: a browser sends each through another process.
  const packed = new ReadableStream({
    start(stream) {
      stream.enqueue(bytes);
      stream.close();
    },
  });
  const unpacked = format === "xz" ? new XzReadableStream(packed) : packed.pipeThrough(new DecompressionStream("gzip"));
  const reader = unpacked.getReader();
  const chunks: Uint8Array[] = [];
  for (let read = await reader.read(); !read.done; read = await reader.read()) chunks.push(read.value);
  return WebAssembly.compile(joined(chunks));
}

function joined(chunks: readonly Uint8Array[]) {
  const whole = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let end = 0;
  for (const chunk of chunks) {
    whole.set(chunk, end);
    end += chunk.length;
  }
  return whole;
}

/** Calls `work` once waiting messages are handled. Timers would be slowed to 4 ms, or to 1 s in a hidden tab. */
function scheduler(work: () => void): () => void {
  const { setImmediate } = globalThis as { setImmediate?: (work: () => void) => void };
  if (setImmediate) return () => setImmediate(work);
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = work;
  return () => port2.postMessage(0);
}

class Host {
  private instance?: { glue: ReturnType<typeof makeGlue>; memory: WebAssembly.Memory };
  private readonly requests = new Map<number, Request>();
  private readonly sessions = new Map<number, Session>();
  private readonly jobs = new Map<number, Running>();
  private readonly wake = scheduler(() => this.turn());
  private isAwake = false;

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly post: (news: News) => void,
  ) {}

  receive(order: Order) {
    try {
      if (order.kind === "open") this.requests.set(order.session, order.request);
      else if (order.kind === "close") this.close(order.session);
      else if (order.kind === "ask") this.start(order);
      else if (order.kind === "cancel") this.jobs.get(order.job)?.job.cancel();
      else if (order.kind === "shrink") this.shrink();
      else this.post({ kind: "pong" });
    } catch (error) {
      const isTrap = error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
      const outcome = isTrap
        ? this.abandon(error)
        : { failure: { cause: "refused" as const, message: wordsOf(error) } };
      if (order.kind === "ask") this.post({ kind: "done", job: order.job, outcome });
    }
  }

  private load(id: number): Session {
    const loaded = this.sessions.get(id);
    if (loaded) return loaded;
    if (!this.instance) {
      const glue = makeGlue();
      this.instance = { glue, memory: glue.initSync({ module: this.module }).memory };
    }
    const session = new this.instance.glue.Session(this.requests.get(id) as Request);
    this.sessions.set(id, session);
    return session;
  }

  private start({ session, job, command }: Order & { kind: "ask" }) {
    this.jobs.set(job, { session, job: this.load(session).start(command), reported: performance.now() });
    this.stayAwake();
  }

  private close(session: number) {
    for (const [id, running] of this.jobs) {
      if (running.session !== session) continue;
      this.jobs.delete(id);
      running.job.free();
    }
    this.sessions.get(session)?.free();
    this.sessions.delete(session);
    this.requests.delete(session);
  }

  private shrink() {
    if (this.jobs.size > 0 || (this.instance?.memory.buffer.byteLength ?? 0) <= KEPT_BYTES) return;
    this.sessions.clear();
    this.instance = undefined;
  }

  private stayAwake() {
    if (this.isAwake || this.jobs.size === 0) return;
    this.isAwake = true;
    this.wake();
  }

  private turn() {
    this.isAwake = false;
    const jobs = [...this.jobs];
    // Most questions take one slice, and the user is waiting for them.
    const first = jobs.find(([, { hasRun }]) => !hasRun) ?? jobs[0];
    try {
      if (first) this.advance(...first);
    } catch (error) {
      this.abandon(error);
    }
    this.stayAwake();
  }

  private advance(id: number, running: Running) {
    running.hasRun = true;
    const result = running.job.step(SLICE_MS);
    const isDue = result || performance.now() - running.reported >= PROGRESS_MS;
    // The user is waiting for the first event. Later ones are sent together.
    const published = isDue || !running.hasPublished ? running.job.published() : [];
    if (isDue || published.length > 0) {
      running.reported = performance.now();
      running.hasPublished ||= published.length > 0;
      this.post({ kind: "partial", job: id, progress: running.job.progress(), published });
    }
    // Taken out and put back, it goes to the end of the queue.
    this.jobs.delete(id);
    if (!result) return void this.jobs.set(id, running);
    const outcome = "error" in result ? { failure: { cause: "refused" as const, message: result.error } } : result;
    this.post({ kind: "done", job: id, outcome });
    running.job.free();
  }

  /** Gives up an instance that has trapped, and every job in it. */
  private abandon(error: unknown): Outcome<never> {
    const message = `The checker stopped unexpectedly, perhaps for lack of memory (${wordsOf(error)}).`;
    const outcome = { failure: { cause: "trap" as const, message } };
    const lost = [...this.jobs.keys()];
    this.jobs.clear();
    this.sessions.clear();
    this.instance = undefined;
    for (const job of lost) this.post({ kind: "done", job, outcome });
    return outcome;
  }
}

const wordsOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Starts a host, and gives the function through which it takes orders. */
export function startHost(wasm: Wasm, post: (news: News) => void): (order: Order) => void {
  const ready = compile(wasm).then((module) => new Host(module, post));
  function refuse(order: Order, error: unknown) {
    const message = `WebAssembly could not start here (${wordsOf(error)}).`;
    if (order.kind === "ask") post({ kind: "done", job: order.job, outcome: { failure: { cause: "trap", message } } });
    if (order.kind === "ping") post({ kind: "pong" });
  }
  return (order) =>
    void ready.then(
      (host) => host.receive(order),
      (error) => refuse(order, error),
    );
}
