/** TensorFlow's Philox streams, so that a seed gives the numbers that it gives on the CPU. */

import type { Value } from "@tfn/compiler";
import type { DType } from "@tfn/core";
import { PHILOX_SEED, RANDOM_FILL } from "@tfn/cpu";
import {
  defineKernel,
  forEachItem,
  type GpuKernel,
  launchItems,
  standIn,
  variants,
} from "../shader/shader.ts";

/** Philox 4x32-10 (Salmon et al., 2011). */
const PHILOX = /* wgsl */ `
fn philox(start: vec2u, counter: vec4u) -> vec4u {
  var key = start;
  var words = counter;
  for (var done = 0; done < 10; done++) {
    words = vec4u(
      high_product(words.z, 0xcd9e8d57) ^ words.y ^ key.x, words.z * 0xcd9e8d57,
      high_product(words.x, 0xd2511f53) ^ words.w ^ key.y, words.x * 0xd2511f53);
    key += vec2u(0x9e3779b9, 0xbb67ae85);
  }
  return words;
}`;

const seedShader = variants((dtype: DType) => {
  const widened: Partial<Record<DType, string>> = {
    int32: "long_of_int(get_seed(at))",
    uint32: "vec2u(u32(get_seed(at)), 0)",
  };
  return forEachItem(
    { name: "PhiloxSeed", reads: { seed: dtype }, writes: { key: "uint64", counter: "uint64" } },
    `let words = philox(vec2u(0x3ec8f720, 0x02461e29), vec4u(seed_at(0), seed_at(1)));
    set_key(0, words.xy);
    set_counter(0, vec2u());
    set_counter(1, words.zw);`,
    `${PHILOX}\nfn seed_at(at: i32) -> vec2u { return ${widened[dtype] ?? "get_seed(at)"}; }`,
  );
});

const HELPERS = /* wgsl */ `${PHILOX}
fn block_at(block: vec2u) -> vec4u {
  let low = vec2u_add(get_counter(0), block);
  let carries = low.y < block.y || (low.y == block.y && low.x < block.x);
  return philox(get_key(0), vec4u(low, vec2u_add(get_counter(1), long_of_truth(carries))));
}
// In [0, 1): random bits become the mantissa of a number in [1, 2).
fn units_of(words: vec4u, bits: i32) -> vec4f {
  return bitcast<vec4f>(((words << vec4u(u32(32 - bits))) >> vec4u(9)) | vec4u(0x3f800000)) - 1;
}
fn normal_pair(units: vec2f) -> vec2f {
  let angle = ${2 * Math.PI} * units.y;
  return vec2f(f32_sin(angle), f32_cos(angle)) * sqrt(-2 * f32_log(max(units.x, 1e-7)));
}
fn normals_at(block: vec2u) -> vec4f {
  let units = units_of(block_at(block), 23);
  return vec4f(normal_pair(units.xy), normal_pair(units.zw));
}`;

/** Each declares `values`, a thread's four. */
const DRAWS: Readonly<Record<string, string>> = {
  uniform: "let values = units_of(block_at(long_of_int(i)), p.mantissaBits);",
  normal: "let values = normals_at(long_of_int(i));",
  // Rejection uses an unknown number of words, so every four elements have 256 blocks set aside.
  truncatedNormal: `var values = vec4f();
    var block = vec2u(u32(i) << 8, u32(i) >> 24);
    for (var kept = 0; kept < 4; block.x++) {
      let drawn = normals_at(block);
      for (var lane = 0; lane < 4 && kept < 4; lane++) {
        values[kept] = drawn[lane];
        kept += i32(abs(drawn[lane]) < 2);
      }
    }`,
};

const fillShader = variants((distribution: string) =>
  forEachItem(
    {
      name: "RandomFill",
      reads: { key: "uint64", counter: "uint64" },
      writes: { y: "float32" },
      integers: ["count", "mantissaBits"],
    },
    `${DRAWS[distribution]}
    for (var lane = 0; lane < min(4, p.count - 4 * i); lane++) { set_y(4 * i + lane, values[lane]); }`,
    HELPERS,
  ),
);

export const RANDOM_KERNELS: readonly GpuKernel[] = [
  standIn(PHILOX_SEED, (fields) => launchItems(seedShader(fields.dtype), fields, 1)),
  standIn(RANDOM_FILL, (fields) =>
    launchItems(fillShader(fields.distribution), fields, Math.ceil(Number(fields.count) / 4)),
  ),
];

/** TensorFlow draws a double from two words, of which a float holds the first 24 bits. */
const CLASSES_SHADER = forEachItem(
  {
    name: "RandomClasses",
    reads: { key: "uint64", counter: "uint64", totals: "float32" },
    writes: { y: "int32" },
    integers: ["classes", "samples"],
  },
  `let block = block_at(long_of_int(i / 2));
  let words = select(block.xy, block.zw, i % 2 == 1);
  let start = over(i, p.samples) * p.classes;
  let total = get_totals(start + p.classes - 1);
  let drawn = f32(((words.x & 0xfffff) << 4) | (words.y >> 28)) * 0x1p-24 * total;
  var low = 0;
  for (var high = p.classes; low < high;) {
    let middle = low + (high - low) / 2;
    if (is_below(drawn, get_totals(start + middle))) { high = middle; } else { low = middle + 1; }
  }
  set_y(i, low);`,
  HELPERS,
);

type Classes = Record<"key" | "counter" | "totals" | "y", Value> &
  Record<"classes" | "samples", number>;

export const RANDOM_CLASSES: GpuKernel<Classes> = defineKernel("RandomClasses", (fields) =>
  launchItems(CLASSES_SHADER, fields, fields.y.size),
);
