import { serve } from "./serve.ts";

const listener = serve((reply, transfer) => postMessage(reply, { transfer }));
addEventListener("message", ({ data }) => listener(data));
