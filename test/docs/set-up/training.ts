import * as tfn from "tfn";
import { classifier } from "./shared.ts";

export { x, y } from "./shared.ts";
export const images = tfn.randomUniform([10, 28, 28, 1], 0, 1, "float32", 1);
export const labels = tfn.range(0, 10);
export const [testImages, testLabels] = [images, labels];
export const { signal } = new AbortController();

export async function* readRows() {
  yield images.arraySync().map((features, label) => ({ features, label }));
}

await tfn.saveModel(classifier(), "classifier");
