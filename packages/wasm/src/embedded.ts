/**
 * Copies of the package's other files, for bundlers that leave those behind, as esbuild does.
 * The build replaces this module: see tools/bundle/embed.ts. Source has the files themselves.
 */

/** Each .wasm file by its name, gzipped and in base64. They load only if they are needed. */
export const embeddedKernels: Readonly<Record<string, () => Promise<{ default: string }>>> = {};

/** browser-worker.ts, as one script. */
export const browserWorkerScript: string = "";

/** node-worker.ts, as one script. */
export const nodeWorkerScript = (): string =>
  `import(${JSON.stringify(import.meta.resolve("./node-worker.ts"))})`;
