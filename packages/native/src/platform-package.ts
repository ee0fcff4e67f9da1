/** Finds the packages that hold the addon and libtensorflow. */
import { dirname, join } from "node:path";

const PLATFORM = `${process.platform}-${process.arch}`;
export const LIBRARY_PACKAGE = `@tfn/libtensorflow-${PLATFORM}`;
/** What a checkout has built. It holds both. */
const CHECKOUT = "@tfn/addon";

// Not imported, because webpack would take over what it makes. A CommonJS bundle has no URL.
const requirer = (): NodeJS.Require =>
  process.getBuiltinModule("node:module").createRequire(import.meta.url ?? __filename);

function rootOf(name: string): string | undefined {
  try {
    return dirname(requirer().resolve(`${name}/package.json`));
  } catch {
    return undefined;
  }
}

export interface Loaded<Binding> {
  readonly binding: Binding;
  /** Such as "linux-x64" or "linux-arm64-musl". */
  readonly platform: string;
}

/** Some package managers install glibc's and musl's, of which only one loads. */
export function loadAddon<Binding>(): Loaded<Binding> {
  const own = `@tfn/native-${PLATFORM}`;
  let failure: unknown;
  for (const name of [own, `${own}-musl`, CHECKOUT]) {
    const root = rootOf(name);
    const platform = name.endsWith("-musl") ? `${PLATFORM}-musl` : PLATFORM;
    try {
      if (root) return { binding: requirer()(join(root, "dist/tfn.node")), platform };
    } catch (error) {
      failure ??= error;
    }
  }
  const advice =
    "It is an optional dependency, and exists for Linux and macOS on x64 and arm64, and Windows on x64.";
  throw failure ?? new Error(`${own} is not installed. ${advice}`);
}

export function packagedLibrary(): string | undefined {
  const root = rootOf(LIBRARY_PACKAGE) ?? rootOf(CHECKOUT);
  return root && join(root, "lib/libtensorflow.so.2");
}
