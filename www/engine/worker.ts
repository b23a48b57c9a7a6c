// The worker's entry. Its first message is the packed wasm, and the rest are orders.
import { startHost } from "./host";

self.onmessage = (first: MessageEvent<string>) => {
  const receive = startHost(first.data, (news) => self.postMessage(news));
  self.onmessage = (event) => receive(event.data);
};
