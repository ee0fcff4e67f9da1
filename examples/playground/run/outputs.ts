/** Shows each output as what it seems to be: a picture, scores, or plain values. */
import * as tfn from "tfn";
import { barChart, box, h, hint } from "../dom.ts";
import { tensorTitle } from "./input-editor.ts";

const MOST_SCORES = 5;
const SMALLEST_PICTURE = 8;

const brief = (value: number): string => `${Number(value.toPrecision(4))}`;

/** What black and white usually are. A model's pixels may pass them a little. */
const USUAL_RANGES = [
  { range: [0, 1], overshoot: 0.25, leastHigh: 0 },
  { range: [-1, 1], overshoot: 0.25, leastHigh: -1 },
  { range: [0, 255], overshoot: 64, leastHigh: 64 },
] as const;

function blackAndWhite(output: tfn.Tensor): readonly [number, number] {
  if (output.dtype === "int8") return [-128, 127];
  let [low, high] = [Infinity, -Infinity];
  for (const value of output.dataSync()) {
    if (!Number.isFinite(Number(value))) continue;
    low = Math.min(low, Number(value));
    high = Math.max(high, Number(value));
  }
  if (low > high) return [0, 1];
  const usual = USUAL_RANGES.find(
    ({ range, overshoot, leastHigh }) =>
      low >= range[0] - overshoot && high <= range[1] + overshoot && high >= leastHigh,
  );
  return usual?.range ?? (low < high ? [low, high] : [Math.min(0, low), Math.max(0, high)]);
}

async function picture(output: tfn.Tensor): Promise<HTMLElement | undefined> {
  const [count, height, width, channels] = output.shape;
  const isPicture = output.rank === 4 && count === 1 && [1, 3].includes(channels);
  if (!isPicture || Math.min(height, width) < SMALLEST_PICTURE) return undefined;
  const range = blackAndWhite(output);
  const canvas = h("canvas", { className: "picture", role: "img", ariaLabel: "The output image" });
  await tfn.draw(output, canvas, { range });
  return box("stack", canvas, hint(`Black is ${brief(range[0])}, and white ${brief(range[1])}.`));
}

/** The numbers that a row's elements stand for. */
function realsIn(row: tfn.Tensor, quantization: tfn.TensorInfo["quantization"]): number[] {
  const [scales, zeroPoints] = [quantization?.scale ?? 1, quantization?.zeroPoint ?? 0].map(
    (each) => [each].flat(),
  );
  return Array.from(
    row.dataSync() as Float32Array,
    (value, at) => (Number(value) - (zeroPoints[at] ?? zeroPoints[0])) * (scales[at] ?? scales[0]),
  );
}

function scores(
  output: tfn.Tensor,
  info: tfn.TensorInfo,
  outputs: readonly tfn.Tensor[],
): HTMLElement | undefined {
  const { dtype, size, shape } = output;
  const isReal = dtype.includes("float") || info.quantization;
  if (!isReal || size < 2 || shape.at(-1) !== size) return undefined;
  const values = realsIn(output, info.quantization);
  // A classifier may give its labels beside its scores.
  const labels = outputs.find((other) => other.dtype === "string" && other.size === size);
  // A detector's labels name the values of its output, and not the places in it.
  const listed = info.labels?.length === size ? info.labels : undefined;
  const names = listed ?? (labels?.dataSync() as string[] | undefined);
  const best = [...values.keys()].sort((a, b) => values[b] - values[a]).slice(0, MOST_SCORES);
  const floor = values.reduce((least, value) => Math.min(least, value), 0);
  const bars = best.map((index) => ({
    label: names?.[index] ?? `[${index}]`,
    text: brief(values[index]),
    length: (values[index] - floor) / (values[best[0]] - floor) || 0,
  }));
  return box(
    "stack",
    barChart(bars),
    size > MOST_SCORES && hint(`The highest ${MOST_SCORES} of ${size}.`),
  );
}

/** Borrows the tensors, which must be readable at once. */
export async function outputViews(
  results: tfn.ModelOutputs,
  infos: tfn.Signature["outputs"],
): Promise<HTMLElement[]> {
  const outputs = Object.values(results);
  const views = Object.entries(results).map(async ([name, output]) => {
    const isReal = /int|float|bool/.test(output.dtype);
    const view = isReal
      ? ((await picture(output)) ?? scores(output, infos[name], outputs))
      : undefined;
    const values = h("pre", {}, `${output}`.replace(/^Tensor [^\]]*\]\s/, ""));
    const folded = view && h("details", {}, h("summary", {}, "Values"), values);
    return box("stack", tensorTitle(name, output), view, folded ?? values);
  });
  return Promise.all(views);
}
