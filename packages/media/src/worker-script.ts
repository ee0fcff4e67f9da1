/** image-worker.ts, as one script. The build replaces this module; source has the file itself. */
export const script: string = `import(${JSON.stringify(import.meta.resolve("./image-worker.ts"))})`;
