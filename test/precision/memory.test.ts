/** Weights that a file has narrow stay narrow. */
import { liveConstants } from "@tfn/core/internal";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { onBothBackends, runOnce, valuesOf } from "../models/support.ts";
import { NARROW_FILES } from "./narrow-files.ts";
import { noise, relativeError } from "./support.ts";

const SIDE = 512;

onBothBackends(() => {
  test.each(Object.entries(NARROW_FILES))("%s", async (_, { make, width, precision }) => {
    const files = await make(SIDE);
    using x = noise([1, SIDE]);
    const [tensors, packed] = [tfn.memory().bytes, liveConstants.bytes];
    using model = await tfn.loadModel(files, { precision });
    const got = Object.values(valuesOf(await model.run(x)));
    const most = 1.1 * width * SIDE ** 2;
    expect(tfn.memory().bytes - tensors).toBeLessThan(most);
    expect(liveConstants.bytes - packed).toBeLessThan(most);
    const wide = Object.values(await runOnce(files, x, { precision: "float32" }));
    expect(relativeError(got, wide)).toBeLessThan(width === 1 ? 0.02 : 1e-5);
  });
});
