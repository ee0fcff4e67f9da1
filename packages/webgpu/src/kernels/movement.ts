/** Copies, and the other commands that only move bits. */

import type { DType } from "@tfn/core";
import { sizeOf } from "@tfn/core/internal";
import { BAND, COPY, RAMP, REVERSE_SEQUENCE } from "@tfn/cpu";
import { bitsOfWidth, typeOf } from "../shader/elements.ts";
import { forEachItem, type GpuKernel, launchItems, standIn, variants } from "../shader/shader.ts";
import { walk } from "./walk.ts";

const copyShader = variants((dtype: DType) =>
  forEachItem(
    {
      name: "Copy",
      reads: { x: dtype },
      writes: { y: dtype },
      integers: ["xOffset", "yOffset", "rank"],
    },
    `${walk("i", ["source", "place"])}
    set_y(p.yOffset + place, get_x(p.xOffset + source));`,
  ),
);

const copy = standIn(COPY, (fields) => {
  const [width, flat] = [Number(fields.width), fields.axes as readonly number[]];
  const axes = [[Number(fields.itemBytes) / width, 1, 1]];
  for (let at = flat.length - 3; at >= 0; at -= 3) axes.push(flat.slice(at, at + 3));
  const walked = axes.filter(([size]) => size !== 1);
  const count = sizeOf(walked.map(([size]) => size));
  const shader = copyShader(bitsOfWidth(width));
  return launchItems(shader, { ...fields, rank: walked.length }, count, walked.flat());
});

const bandShader = variants((dtype: DType) =>
  forEachItem(
    {
      name: "Band",
      reads: { x: dtype },
      writes: { y: dtype },
      integers: ["rows", "columns", "low", "high"],
    },
    `let diagonal = within(i, p.columns) - within(over(i, p.columns), p.rows);
    set_y(i, select(${typeOf(dtype)}(), get_x(i), diagonal >= p.low && diagonal <= p.high));`,
  ),
);

const rampShader = variants((dtype: DType) => {
  const type = typeOf(dtype);
  const values: Partial<Record<typeof type, string>> = {
    f32: "exact_fma(f32(i), get_step(0), get_start(0))",
    i32: "get_start(0) + i * get_step(0)",
    vec2u: "vec2u_add(get_start(0), vec2u_mul(long_of_int(i), get_step(0)))",
  };
  return forEachItem(
    { name: "Ramp", reads: { start: dtype, step: dtype }, writes: { y: dtype } },
    `set_y(i, ${values[type]});`,
  );
});

const reverseShader = variants((dtype: DType) =>
  forEachItem(
    {
      name: "ReverseSequence",
      reads: { x: dtype, lengths: "int32" },
      writes: { y: dtype },
      integers: ["slice", "batches", "batchStride", "steps", "stepStride"],
    },
    `let slice = over(i, p.slice);
    let length = get_lengths(within(over(slice, p.batchStride), p.batches));
    let step = within(over(slice, p.stepStride), p.steps);
    let moved = select(0, length - 1 - 2 * step, step < length);
    set_y(i, get_x(i + moved * p.stepStride * p.slice));`,
  ),
);

export const MOVEMENT_KERNELS: readonly GpuKernel[] = [
  copy,
  standIn(BAND, (fields) =>
    launchItems(bandShader(bitsOfWidth(Number(fields.width))), fields, fields.y.size),
  ),
  standIn(RAMP, (fields) => launchItems(rampShader(fields.dtype), fields, Number(fields.count))),
  standIn(REVERSE_SEQUENCE, (fields) =>
    launchItems(reverseShader(bitsOfWidth(Number(fields.width))), fields, fields.y.size),
  ),
];
