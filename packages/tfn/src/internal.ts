/** What @tfn/tfjs saves and loads with. Not a public API. */
export { writeFolderAtomically } from "./atomic.ts";
export { TFJS } from "./layouts.ts";
export { TFJS_MODEL } from "./save.ts";
export { readSave } from "./snapshot.ts";
