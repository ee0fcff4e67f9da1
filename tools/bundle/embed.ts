/** Builds @tfn/wasm's workers, and the real contents of its src/embedded.ts. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync, type Plugin } from "esbuild";
import { TARGET } from "./tsup.ts";

/** A worker as one file, so that it starts after one request. */
export const workerScript = (host: "browser" | "node"): string =>
  buildSync({
    entryPoints: [`src/${host}-worker.ts`],
    bundle: true,
    minify: true,
    target: TARGET,
    external: ["node:*"],
    write: false,
  }).outputFiles[0].text;

function embeddedSource(): string {
  const loaders = readdirSync("binaries").map(
    (name) => `"${name}": () => import("packed:${name}")`,
  );
  return `export const embeddedKernels = { ${loaders.join(", ")} };
    export const browserWorkerScript = ${JSON.stringify(workerScript("browser"))};
    export const nodeWorkerScript = () => ${JSON.stringify(workerScript("node"))};`;
}

export const embedFiles: Plugin = {
  name: "embed-files",
  setup(bundler) {
    bundler.onLoad({ filter: /src[/\\]embedded\.ts$/ }, () => ({ contents: embeddedSource() }));
    bundler.onResolve({ filter: /^packed:/ }, ({ path }) => ({
      path: path.replace("packed:", ""),
      namespace: "packed",
    }));
    // Base64 of a binary gzips badly, but base64 of its gzip shrinks back to the same size.
    bundler.onLoad({ filter: /./, namespace: "packed" }, ({ path }) => ({
      contents: gzipSync(readFileSync(join("binaries", path)), { level: 9 }),
      loader: "base64",
    }));
  },
};
