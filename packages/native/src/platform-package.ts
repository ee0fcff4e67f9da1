import { dirname, join } from "node:path";

/** The published addon for this machine, and else the one that a checkout has built. */
const CANDIDATES = [`@tfn/native-${process.platform}-${process.arch}`, "@tfn/addon"];

/** Finds the package that holds the addon and libtensorflow, and loads the addon. */
export function loadPlatformPackage<Binding>(): { root: string; binding: Binding } {
  // Not imported, because webpack would take over what it makes. A CommonJS bundle has no URL.
  const { createRequire } = process.getBuiltinModule("node:module");
  const load = createRequire(import.meta.url ?? __filename);
  for (const name of CANDIDATES) {
    let root: string;
    try {
      root = dirname(load.resolve(`${name}/package.json`));
    } catch {
      continue;
    }
    return { root, binding: load(join(root, "dist/tfn.node")) };
  }
  throw new Error(
    `${CANDIDATES[0]} is not installed. It is an optional dependency, and exists only for Linux on x86-64 with glibc.`,
  );
}
