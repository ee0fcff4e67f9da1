/** Apart, so that no public declaration names Node's types. */

/** Undefined in a page. */
export const nodeFiles = () => globalThis.process?.getBuiltinModule("node:fs");
