import * as tfn from "tfn";

/** Large enough that, unprofiled, it goes to the worker. */
export async function profileProduct() {
  await tfn.init();
  using x = tfn.ones([256, 256]);
  const square = tfn.jit((x) => tfn.sum(tfn.matMul(x, x)));
  const run = async () => (await square.run([x])).arraySync();
  const before = await run();
  const { result, ops } = await tfn.profile(run);
  return { sums: [before, result, await run()], ops };
}
