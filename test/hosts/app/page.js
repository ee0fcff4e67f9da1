import { checkInBrowser } from "./browser-check.js";

globalThis.inPage = checkInBrowser;
globalThis.inWorker = (options) =>
  new Promise((resolve, reject) => {
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    // Or the browser may collect it while it waits for its own workers.
    globalThis.worker = worker;
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = (event) => reject(new Error(event.message ?? "The worker did not load."));
    worker.postMessage(options);
  });
