import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { openPage } from "../browser/page.ts";

test.each([false, true])("a page trains, draws and saves (isolated: %s)", async (isolated) => {
  const page = await openPage({ entry: new URL("browser-page.ts", import.meta.url), isolated });
  try {
    const { frames, results } = await page.call("trainAndSave");
    expect(frames).toBe(3);
    expect(results).toEqual(
      Array(4).fill({ accuracy: 1, loss: expect.closeTo(results[0].loss, 5) }),
    );
  } finally {
    await page.close();
  }
});

test("a page that only runs models downloads nothing for training or saving", async () => {
  const { metafile } = await build({
    stdin: {
      contents: `import * as tfn from "tfn";
        await tfn.init();
        await (await tfn.loadModel("model")).run(tfn.tensor(1));`,
      resolveDir: fileURLToPath(new URL(".", import.meta.url)),
    },
    bundle: true,
    splitting: true,
    format: "esm",
    outdir: "dist",
    write: false,
    metafile: true,
  });
  const { outputs } = metafile;
  // `compile` refuses a wrong name at once, so the names come with the methods.
  const isForTraining = (path) =>
    /(core|models|keras)\/dist\/modules\/(fit\/(?!host|methods|setup|names|check-compile)|save\/|train\/(?!loss-options)|autodiff\/)|h5wasm/.test(
      path,
    );
  // Every chunk that could load, but for those that only `fit`, a compiled .keras file or an unusual HDF5 file asks for.
  const reached = new Set(
    Object.keys(outputs).filter((path) => outputs[path].entryPoint === "<stdin>"),
  );
  for (const path of reached) {
    for (const imported of outputs[path].imports)
      if (
        !/(fit\/loops|saved-training|hdf5\/libhdf5)\.lazy\.js$/.test(
          outputs[imported.path].entryPoint,
        )
      )
        reached.add(imported.path);
  }
  const sources = [...reached].flatMap((path) =>
    Object.entries(outputs[path].inputs).flatMap(([source, { bytesInOutput }]) =>
      bytesInOutput > 0 ? [source] : [],
    ),
  );
  expect(sources.some((source) => source.endsWith("keras/dist/modules/model/model.js"))).toBe(true);
  expect(sources.filter(isForTraining)).toEqual([]);
});
