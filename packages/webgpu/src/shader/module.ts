/** Makes a whole WGSL module of a shader, for one way in which its operands lie in buffers. */

import type { DType } from "@tfn/core";
import { getter, setter, vectorGetter, widthOf } from "./elements.ts";
import { withLibrary } from "./library.ts";
import {
  buffersOf,
  GROUP_THREADS,
  listStartOf,
  PARAMETER_WORDS,
  parameterNames,
  type Shader,
} from "./shader.ts";

/** A dispatch has at most 65,535 groups along an axis, so more are laid out in rows of this many. */
export const GROUPS_IN_ROW = 32768;

/**
 * For each operand: the number of buffers that it spans, which is 0 if it is absent; or, since WebGPU
 * refuses to bind a written buffer twice, `-1 - n` if it lies in the same ones as operand `n`.
 */
export type Arrangement = readonly number[];

export const usualArrangement = (shader: Shader): Arrangement => buffersOf(shader).map(() => 1);

interface Bound {
  readonly first: number;
  readonly pages: number;
  readonly form: "u32" | "vec4u" | "atomic<u32>";
}

export interface Module {
  readonly source: string;
  /** For each binding. */
  readonly isWritten: readonly boolean[];
}

/** Does `use` with the buffer that holds unit `i`, where a page has `units`. */
function onPage({ first, pages }: Bound, units: number, use: (element: string) => string): string {
  if (pages <= 1) return use(`buffer${first}[i]`);
  const cases = Array.from({ length: pages }, (_, page) => {
    const label = page === pages - 1 ? "default" : `case ${page}`;
    return `${label} { ${use(`buffer${first + page}[i % ${units}]`)} }`;
  });
  return `switch (i / ${units}) { ${cases.join(" ")} }`;
}

function wordAccess(name: string, bound: Bound, pageBytes: number, isWritten: boolean): string {
  const { form, pages } = bound;
  const [word, quad] = [`fn word_${name}(i: u32) -> u32`, `fn quad_${name}(i: u32) -> vec4u`];
  const put = `fn put_${name}(i: u32, bits: u32, mask: u32)`;
  if (pages === 0) return `${word} { return 0; } ${quad} { return vec4u(); } ${put} {}`;
  if (form === "vec4u") {
    return `${quad} { ${onPage(bound, pageBytes / 16, (element) => `return ${element};`)} }
${word} { return quad_${name}(i / 4)[i % 4]; }`;
  }
  const isAtomic = form !== "u32";
  const load = (at: string): string => `return ${isAtomic ? `atomicLoad(&${at})` : at};`;
  const store = (at: string): string =>
    isAtomic ? `atomicAnd(&${at}, ~mask); atomicOr(&${at}, bits & mask);` : `${at} = bits;`;
  return `${word} { ${onPage(bound, pageBytes / 4, load)} }
${quad} { return vec4u(${[0, 1, 2, 3].map((lane) => `word_${name}(4 * i + ${lane})`)}); }
${isWritten ? `${put} { ${onPage(bound, pageBytes / 4, store)} }` : ""}`;
}

function parameters(shader: Shader): string {
  const members = parameterNames(shader).map(
    (name) => `${name}: ${shader.floats?.includes(name) ? "f32" : "i32"},`,
  );
  const listed = (PARAMETER_WORDS - listStartOf(shader)) / 4;
  return `struct Parameters { ${members.join(" ")} list: array<vec4i, ${listed}> }
@group(0) @binding(0) var<uniform> p: Parameters;
fn item(i: i32) -> i32 { return p.list[u32(i) / 4][u32(i) % 4]; }`;
}

export function moduleOf(shader: Shader, arrangement: Arrangement, pageBytes: number): Module {
  const buffers = buffersOf(shader);
  const firstWritten = Object.keys(shader.reads).length;
  const ownerOf = (index: number): number =>
    arrangement[index] < 0 ? -1 - arrangement[index] : index;
  const formOf = (name: string, dtype: DType, index: number): Bound["form"] => {
    if (index < firstWritten)
      return dtype === "float32" && shader.vectors?.includes(name) ? "vec4u" : "u32";
    const hasNarrowWriter = buffers.some(
      ([, own], other) => other >= firstWritten && ownerOf(other) === index && widthOf(own) < 4,
    );
    return hasNarrowWriter ? "atomic<u32>" : "u32";
  };

  const lines = [parameters(shader)];
  const isWritten: boolean[] = [];
  const bounds = buffers.map(([name, dtype], index): Bound => {
    const [first, pages] = [isWritten.length, Math.max(arrangement[index], 0)];
    const form = formOf(name, dtype, index);
    const access = index < firstWritten ? "read" : "read_write";
    for (let at = first; at < first + pages; at++) {
      lines.push(`@group(1) @binding(${at}) var<storage, ${access}> buffer${at}: array<${form}>;`);
      isWritten.push(index >= firstWritten);
    }
    return { first, pages, form };
  });
  buffers.forEach(([name, dtype], index) => {
    lines.push(wordAccess(name, bounds[ownerOf(index)], pageBytes, index >= firstWritten));
    lines.push(getter(name, dtype));
    if (shader.vectors?.includes(name)) lines.push(vectorGetter(name, dtype));
    if (index >= firstWritten) lines.push(setter(name, dtype));
  });
  lines.push(
    shader.code,
    `@compute @workgroup_size(${GROUP_THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let group = i32(id.y * ${GROUPS_IN_ROW} + id.x);
  if (group < p.groups) { run(group, i32(thread)); }
}`,
  );
  return { source: withLibrary(lines.join("\n")), isWritten };
}
