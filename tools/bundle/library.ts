/** How the packages that pages' bundlers pick from are built: once for Node, and once for those. */
import type { Options } from "tsup";
import { keepTogether } from "./few-files.ts";
import { writeLicences } from "./licences.ts";
import { writeModules } from "./modules.ts";
import { tieListsToSuppliers } from "./reexports.ts";
import { bundle } from "./tsup.ts";

interface Library {
  /** What every program loads. */
  readonly entries: readonly string[];
  readonly lazyEntries?: readonly string[];
  /** Modules in src, or other packages' exports, that reach all that a page needs at once. */
  readonly trunk: readonly string[];
  /** Whether lazy modules of a package over it import its internal.ts. */
  readonly isUsedLazily?: boolean;
  /** Dependencies of which every import needs a little, and which come as many files. */
  readonly builtIn?: readonly string[];
  /** The folders of what those depend on in turn. */
  readonly builtInBelow?: readonly string[];
  /** For the build for Node. */
  readonly plugins?: Options["esbuildPlugins"];
  readonly afterwards?: () => Promise<void>;
}

export const library = ({
  entries,
  lazyEntries = [],
  trunk,
  isUsedLazily = false,
  builtIn = [],
  builtInBelow = [],
  plugins = [],
  afterwards,
}: Library): Options =>
  bundle([...entries, ...lazyEntries], {
    noExternal: [...builtIn],
    esbuildPlugins: [keepTogether(entries), ...plugins],
    async onSuccess() {
      const folders = [...builtIn.map((name) => `node_modules/${name}`), ...builtInBelow];
      if (folders.length > 0) writeLicences("dist", folders);
      await writeModules(["src/**/*.ts"], trunk);
      if (isUsedLazily) tieListsToSuppliers("dist/modules/internal.js");
      await afterwards?.();
    },
  });
