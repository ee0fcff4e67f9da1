import { Tensor } from "@tfn/core";
import { activeBackend, fromHandle, Storage, specOf } from "@tfn/core/internal";
import * as tfn from "tfn";
import { preloadKernels } from "../../conformance/check.ts";
import { compareOutcomes } from "../../conformance/compare.ts";
import { execute } from "../../conformance/execute.ts";
import { familyNames, loadFamilies } from "../../conformance/suite.ts";
import { dtypesOf, variantOf } from "../../conformance/variant.ts";
import { codeOf, size } from "./measure.ts";

/** Takes every free block below 2 GiB, without touching its pages. */
function fillLowMemory(backend) {
  for (const bytes of [2 ** 28, 2 ** 22, 2 ** 16, 2 ** 10, 16]) {
    const spec = specOf("uint8", [bytes]);
    while (backend.allocate(spec) < 2 ** 31);
  }
}

/** Runs conformance cases before the memory has grown, and again at addresses past 2 GiB. */
export async function above2GiB() {
  await preloadKernels();
  const backend = activeBackend();
  const families = familyNames().filter((name) => !/^(host|codecs|random)/.test(name));
  const variants = (await loadFamilies(families))
    .flatMap(({ cases }) => cases.filter((_, index) => index % size(25, 1) === 0))
    .map((testCase) => variantOf(testCase, dtypesOf(testCase, backend)[0]));
  using early = tfn.range(0, 1000);
  using double = tfn.jit((x) => tfn.mul(x, 2));
  double(early).dispose();
  const low = variants.map((variant) => execute(variant, backend, "eager"));

  fillLowMemory(backend);
  const differences = variants.flatMap((variant, index) =>
    ["eager", "compiled"].flatMap(
      (mode) => compareOutcomes(execute(variant, backend, mode), low[index], variant) ?? [],
    ),
  );
  using late = await double.run([early]);
  const isHigh = late.storage.handleOn(backend) > 2 ** 31;
  return { differences, cases: variants.length, isHigh, last: late.dataSync()[999] };
}

/** A tensor that runs off the end of memory stands in for a faulty kernel. */
export async function traps() {
  const backend = activeBackend();
  const spec = specOf("float32", [2 ** 22]);
  const real = fromHandle(spec, backend, backend.allocate(spec));
  using tanh = tfn.jit((x) => tfn.tanh(x));
  (await tanh.run([real])).dispose();
  const grown = backend.lend(real.storage.handleOn(backend), spec, (x) => x.buffer.byteLength);
  // Never released. Its first quarter is in memory, so a helping thread is the first to trap.
  const start = grown - spec.byteLength / 4;
  const broken = new Tensor(spec, new Storage(spec, undefined, backend, start).retain());

  const codes = new Set([await codeOf(() => tanh.run([broken]))]);
  // Enough to overflow the stack, if each left its frames there.
  for (let round = 0; round < 200; round++) codes.add(await codeOf(() => tfn.sum(broken)));
  using ones = tfn.ones(spec.shape);
  const after = [tfn.sum(ones), tfn.max(await tanh.run([ones]))].map((x) => x.arraySync());
  return { codes: [...codes], after };
}
