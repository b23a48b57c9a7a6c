// The side of the engine that callers hold: open a model, ask about it, hear of progress, cancel.
import workerScript from "built:engine-worker";
import type { Progress, Request } from "#wasm";
import type { Ask, Command, Failure, News, Order, Outcome, Published, Reply, Topic } from "./protocol";
import { spawn } from "./spawn";
import { wasm } from "./wasm";

export interface Listeners<Event = never> {
  onProgress?(progress: Progress): void;
  /** Hears each partial result that the command publishes. */
  onEvent?(event: Event): void;
}

/** A reply to come. After `cancel` the engine winds up, and still replies with what it has. */
export type Task<Value> = Promise<Value> & { cancel(): void };

/** Starts a host somewhere. `fail` says that it could not start or has died. */
export type Connect = (hear: (news: News) => void, fail: () => void) => { send(order: Order): void; end(): void };

export const inWorker: Connect = (hear, fail) => {
  const worker = spawn(workerScript);
  worker.onmessage = (event) => hear(event.data);
  worker.onerror = fail;
  const ready = wasm.then((module) => worker.postMessage(module), fail);
  return { send: (order) => void ready.then(() => worker.postMessage(order)), end: () => worker.terminate() };
};

interface Waiting extends Listeners<never> {
  session: number;
  settle(outcome: Outcome<never>): void;
}

const CLOSED: Failure = { cause: "closed", message: "The model was closed." };
const NO_WORKER: Failure = {
  cause: "trap",
  message: "The checker could not start. This page must allow workers from blob: URLs, and WebAssembly.",
};

export class Engine {
  private host?: ReturnType<Connect>;
  private readonly requests = new Map<number, Request>();
  private readonly waiting = new Map<number, Waiting>();
  private lastId = 0;
  private silentSince?: number;
  /** Until the host has answered once, it is still unpacking, and its silence means nothing. */
  private isUp = false;

  constructor(private readonly connect: Connect) {}

  /** Starts the host ahead of the first question. */
  warmUp() {
    this.start();
  }

  /** Gives a number for the model, which loads when it is first asked about. */
  open(request: Request): number {
    const session = ++this.lastId;
    this.host?.send({ kind: "open", session, request });
    this.requests.set(session, request);
    return session;
  }

  ask<T extends Topic, A extends Ask<T>>(
    session: number,
    command: Command<T, A>,
    listeners?: Listeners<Published<T, A>>,
  ): Task<Outcome<Reply<T, A>>> {
    const job = ++this.lastId;
    const reply = new Promise<Outcome<Reply<T, A>>>((settle) => {
      if (!this.requests.has(session)) return settle({ failure: CLOSED });
      this.waiting.set(job, { ...listeners, session, settle });
      this.start()?.send({ kind: "ask", session, job, command });
    });
    return Object.assign(reply, { cancel: () => this.host?.send({ kind: "cancel", job }) });
  }

  /** Cancels every job on the model, which stays loaded. */
  cancelAll(session: number) {
    for (const [job, waiting] of this.waiting)
      if (waiting.session === session) this.host?.send({ kind: "cancel", job });
    this.ping();
  }

  close(session: number) {
    this.requests.delete(session);
    this.host?.send({ kind: "close", session });
    this.giveUp(CLOSED, session);
  }

  /** Gives back the memory of a large search, unless a job is running. */
  shrink() {
    this.host?.send({ kind: "shrink" });
  }

  /** Whether the host has been deaf for this long since jobs were cancelled: some work there never pauses. */
  isStuck(milliseconds: number): boolean {
    return this.isUp && this.silentSince !== undefined && performance.now() - this.silentSince > milliseconds;
  }

  /** Ends the host and all jobs. Open models load again when next asked about. */
  stop(failure = CLOSED) {
    this.host?.end();
    this.host = undefined;
    this.isUp = false;
    this.silentSince = undefined;
    this.giveUp(failure);
  }

  private ping() {
    if (!this.host) return;
    this.silentSince ??= performance.now();
    this.host.send({ kind: "ping" });
  }

  private start() {
    if (this.host) return this.host;
    try {
      this.host = this.connect(
        (news) => this.hear(news),
        () => this.stop(NO_WORKER),
      );
    } catch {
      return void this.stop(NO_WORKER);
    }
    this.ping();
    for (const [session, request] of this.requests) this.host.send({ kind: "open", session, request });
    return this.host;
  }

  private giveUp(failure: Failure, session?: number) {
    for (const [job, waiting] of this.waiting) {
      if (session !== undefined && waiting.session !== session) continue;
      this.waiting.delete(job);
      waiting.settle({ failure });
    }
  }

  private hear(news: News) {
    this.isUp = true;
    this.silentSince = undefined;
    if (news.kind === "pong") return;
    const waiting = this.waiting.get(news.job);
    if (news.kind === "partial") {
      waiting?.onProgress?.(news.progress);
      for (const event of news.published) waiting?.onEvent?.(event as never);
    } else {
      this.waiting.delete(news.job);
      waiting?.settle(news.outcome as Outcome<never>);
    }
  }
}
