import { serve } from "./serve.ts";

// This becomes a script that is evaluated, and so cannot have a static import of Node's modules.
void import("node:worker_threads").then(({ parentPort }) =>
  parentPort?.on(
    "message",
    serve((reply, transfer) => parentPort.postMessage(reply, transfer)),
  ),
);
