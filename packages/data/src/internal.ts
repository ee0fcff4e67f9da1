/** What the command line reads tables with. Not a public API. */
export { stack } from "./pipeline/stack.ts";
export { readCsv } from "./sources/csv-rows.ts";
export { filesOf } from "./sources/files.ts";
