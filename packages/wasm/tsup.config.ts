import { writeFile } from "node:fs/promises";
import { embedFiles, workerScript } from "../../tools/bundle/embed.ts";
import { bundle } from "../../tools/bundle/tsup.ts";

export default bundle(["src/node.ts", "src/browser.ts"], {
  esbuildPlugins: [embedFiles],
  // Compacting breaks lines inside strings, and Vite then misreads a `new URL(…)`.
  esbuildOptions: undefined,
  onSuccess: () => writeFile("dist/browser-worker.js", workerScript("browser")),
});
