// Runs the check that the URL asks for, and sends the report to the server.
import { checkInBrowser } from "./browser-check.js";

const inWorker = (options) =>
  new Promise((resolve) => {
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    // Or the browser may collect it while it waits for its own workers.
    globalThis.worker = worker;
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message = "The worker did not load." }) => resolve({ error: { message } });
    worker.postMessage(options);
  });

const query = new URLSearchParams(location.search);
const check = query.get("entry") === "inWorker" ? inWorker : checkInBrowser;
check(JSON.parse(query.get("options")))
  .then((report) => fetch("/report", { method: "POST", body: JSON.stringify(report) }))
  .finally(close);
