// Graph layout off the main thread. One worker serves the whole page, in the order asked.
import script from "built:layout-worker";
import { spawn } from "../../engine/spawn";
import type { Layout, LayoutTask } from "./task";

let worker: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

function inWorker(task: LayoutTask): Promise<Layout> {
  return new Promise((resolve, reject) => {
    worker ??= spawn(script);
    worker.onmessage = (event) => resolve(event.data);
    worker.onerror = () => {
      worker?.terminate();
      worker = undefined;
      reject(new Error("The graph could not be laid out."));
    };
    worker.postMessage(task);
  });
}

/** Gives nothing if the layout is no longer wanted when its turn comes. */
export function layOut(task: LayoutTask, isWanted: () => boolean): Promise<Layout | undefined> {
  const layout = queue.then(() => (isWanted() ? inWorker(task) : undefined));
  queue = layout.catch(() => {});
  return layout;
}
