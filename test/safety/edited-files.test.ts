/** Files as people edit them, and as other tools save them. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { tensorToNpy } from "../../packages/tfn/src/cli/npy.ts";
import { readInputs } from "../../packages/tfn/src/cli/read-inputs.ts";
import { copyOf, editFile, failure, fixture, onBothBackends } from "../models/support.ts";
import { scratchFolder } from "../support/scratch.ts";

const fromNotepad = (bytes) =>
  Buffer.from(`\uFEFF${Buffer.from(bytes).toString().replaceAll("\n", "\r\n")}`);

onBothBackends(() => {
  test("a .keras file's config and vocabularies may have been through Notepad", async () => {
    const path = new URL("../fixtures/keras/preprocessing.keras", import.meta.url);
    const files = Object.entries(unzipSync(readFileSync(path)));
    const vocabulariesWith = async (edit) => {
      const edited = files.map(([name, bytes]) => [
        name,
        name.endsWith(".h5") ? bytes : edit(bytes),
      ]);
      using model = await tfn.loadModel(new Map(edited));
      return model.family().flatMap(({ config }) => config.vocabulary ?? []);
    };
    const vocabularies = await vocabulariesWith((bytes) => bytes);
    expect(vocabularies).toContain("yak");
    expect(await vocabulariesWith(fromNotepad)).toEqual(vocabularies);
  });

  test("an unknown op is named wherever it is in a TF.js graph", async () => {
    const folder = copyOf(fixture("tfjs_fused", "model"));
    editFile(join(folder, "model.json"), (bytes) =>
      fromNotepad(bytes.toString().replace('"_FusedConv2D"', '"Custom"')),
    );
    await expect(tfn.loadModel(folder)).rejects.toEqual(failure("UNSUPPORTED", /needs: Custom\./));
  });

  test("a bad line of a vocabulary is shown as it was typed", async () => {
    const folder = copyOf(fixture("vocabulary"));
    editFile(join(folder, "assets/mots clés.txt"), (bytes) => bytes.toString().replace("-2", "−2"));
    await expect(tfn.loadModel(folder)).rejects.toThrow(/line 2 has "−2" where a float32/);
  });

  test("a sound input file of the wrong kind is not called corrupt", async () => {
    using x = tfn.tensor([1, 2]);
    const npyOf = (dtype) =>
      Buffer.from(Buffer.from(tensorToNpy(x)).toString("latin1").replace("<f4", dtype), "latin1");
    const read = (name, bytes) => {
      const path = join(scratchFolder(), name);
      writeFileSync(path, bytes);
      return readInputs([path], { x: { dtype: "float32", shape: null } }, [0, 1]);
    };
    for (const dtype of [">f4", "|S4"])
      await expect(read("x.npy", npyOf(dtype))).rejects.toEqual(failure("UNSUPPORTED", /astype/));
    await expect(read("x.npz", "PK")).rejects.toEqual(failure("UNSUPPORTED", /numpy\.save/));
  });
});
