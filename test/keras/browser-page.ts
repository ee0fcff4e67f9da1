import { init, loadModel } from "tfn";

export async function run(files: Record<string, Uint8Array>, input: number[][]) {
  await init();
  using model = await loadModel(files);
  using result = (await model.run(input)).y;
  return result.arraySync();
}
