/** Shows each output as what it seems to be: a picture, scores, or plain values. */
import * as tfn from "tfn";
import { barChart, box, h, hint } from "../dom.ts";
import { tensorTitle } from "./input-editor.ts";

const MOST_SCORES = 5;
const SMALLEST_PICTURE = 8;

const brief = (value: number): string => `${Number(value.toPrecision(4))}`;

function picture(output: tfn.Tensor): HTMLElement | undefined {
  const shape = output.shape.length === 4 && output.shape[0] === 1 ? output.shape.slice(1) : [];
  const [height, width, channels] = shape;
  if (![1, 3].includes(channels) || Math.min(height, width) < SMALLEST_PICTURE) return undefined;
  return tfn.tidy(() => {
    const values = tfn.reshape(tfn.cast(output, "float32"), shape);
    const [low, high] = [tfn.min(values), tfn.max(values)].map((end) => end.arraySync() as number);
    const levels = tfn.mul(tfn.sub(values, low), 255 / (high - low || 1));
    const opaque = tfn.fill([height, width, 1], 255);
    const rgba = tfn.concat([tfn.broadcastTo(levels, [height, width, 3]), opaque], 2);
    const pixels = new Uint8ClampedArray(rgba.dataSync() as Float32Array);
    const canvas = h("canvas", { className: "picture", width, height });
    canvas.getContext("2d")?.putImageData(new ImageData(pixels, width, height), 0, 0);
    return box("stack", canvas, hint(`Black is ${brief(low)}, and white ${brief(high)}.`));
  });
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

/** Borrows the tensors. */
export function outputViews(
  results: tfn.ModelOutputs,
  infos: tfn.Signature["outputs"],
): HTMLElement[] {
  const outputs = Object.values(results);
  return Object.entries(results).map(([name, output]) => {
    const isReal = /int|float|bool/.test(output.dtype);
    const view = isReal ? (picture(output) ?? scores(output, infos[name], outputs)) : undefined;
    const values = h("pre", {}, `${output}`.replace(/^Tensor [^\]]*\]\s/, ""));
    const folded = view && h("details", {}, h("summary", {}, "Values"), values);
    return box("stack", tensorTitle(name, output), view, folded ?? values);
  });
}
