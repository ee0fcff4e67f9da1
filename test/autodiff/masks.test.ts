import * as tfn from "tfn";
import { expect, test } from "vitest";

test("a function under grad sees the mask of a layer's output", async () => {
  await tfn.init({ backend: "wasm", threads: 1 });
  using masking = tfn.layers.masking({ maskValue: 0 });
  using pooling = tfn.layers.globalAveragePooling1d();
  const found = tfn.tidy(() => {
    const masked = masking.call(tfn.tensor([[[4], [0]]]));
    const { value, grad } = tfn.valueAndGrad((x) => tfn.sum(pooling.call(x)))(masked);
    return [value.arraySync(), grad.arraySync()];
  });
  expect(found).toEqual([4, [[[1], [0]]]]);
});
