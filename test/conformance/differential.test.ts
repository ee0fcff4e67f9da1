import { expect, test } from "vitest";
import { runDifferential } from "./differential.ts";
import { familyNames } from "./suite.ts";

const count = Number(process.env.TFN_DRAWS ?? 4000);
const seed = Number(process.env.TFN_SEED ?? 1);

// The run has a watchdog of its own, so the long mode needs no time limit.
test(`WASM agrees with libtensorflow on ${count} drawn cases, seed ${seed}`, {
  timeout: 0,
}, async () => {
  const { draws, failures } = await runDifferential({
    families: familyNames(),
    count,
    seed,
    full: true,
  });
  expect(failures).toEqual([]);
  expect(draws).toBeGreaterThanOrEqual(count);
});
