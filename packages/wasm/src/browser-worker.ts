import { serve } from "./serve.ts";

const listener = serve((reply) => postMessage(reply));
addEventListener("message", ({ data }) => listener(data));
