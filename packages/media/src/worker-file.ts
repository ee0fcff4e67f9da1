/** Apart, so that the build for Node can leave it out. */
export const fromFile = (): Worker =>
  new Worker(new URL("./image-worker.js", import.meta.url), { type: "module" });
