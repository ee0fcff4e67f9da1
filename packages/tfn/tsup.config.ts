import type { Plugin } from "esbuild";
import { writeModules } from "../../tools/bundle/modules.ts";
import { bundle } from "../../tools/bundle/tsup.ts";
import { writeWebFolder } from "../../tools/bundle/web.ts";

/** esbuild drops an entry's `export * from "@tfn/core"` if another entry imports that entry. */
const entryByName: Plugin = {
  name: "entry-by-name",
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/node\.ts$/ }, ({ kind }) =>
      kind === "entry-point" ? undefined : { path: "tfn", external: true },
    ),
};

export default bundle(["src/node.ts", "src/internal.ts", "src/cli/main.ts"], {
  esbuildPlugins: [entryByName],
  onSuccess: () => writeModules(["src/*.ts"], ["page"]).then(writeWebFolder),
});
