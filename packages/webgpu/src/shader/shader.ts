/** What a kernel is on a GPU: a function from a command's fields to the dispatches that carry it out. */

import type { Kernel, Value } from "@tfn/compiler";
import type { DType } from "@tfn/core";
import type { HostData } from "@tfn/core/internal";

/** The threads of every workgroup: the most that WebGPU promises. */
export const GROUP_THREADS = 256;
/** The storage buffers that WebGPU promises a shader. */
export const MOST_BINDINGS = 8;
/** A dispatch's numbers, and its list, fill no more than this. */
export const PARAMETER_WORDS = 256;

/**
 * `code` defines `run(group, thread)`. It reaches a buffer `x` through `get_x(i)` and `set_x(i, value)`,
 * a number through `p.name`, and its list through `item(i)`. No size is part of it, so it serves them all.
 */
export interface Shader {
  readonly name: string;
  readonly reads: Readonly<Record<string, DType>>;
  readonly writes: Readonly<Record<string, DType>>;
  /** The buffers that also have `get4_x(i)`, which gives four neighbours as floats. */
  readonly vectors?: readonly string[];
  readonly integers?: readonly string[];
  readonly floats?: readonly string[];
  readonly code: string;
}

/** A buffer, once its place and its size are known. */
export interface Operand {
  readonly dtype: DType;
  readonly size: number;
  /** A negative one counts the plan's temporaries, from -1 down. */
  readonly slot: number;
  readonly byteOffset: number;
}

/** A fault's value and position, as on the CPU. */
export type Details = readonly [number, number];

export interface Launch {
  readonly shader: Shader;
  /** For `reads`, and then `writes`. */
  readonly operands: readonly (Operand | undefined)[];
  /** Laid out as `parameterNames` says. The operands' offsets are left to the replay. */
  readonly words: Int32Array;
  readonly groups: number;
  /** Set if it checks its first operand, and writes only `faults`. This does the same, where the host has the elements. */
  readonly checkOnHost?: (elements: HostData) => Details | undefined;
  /** Those that another size may need in its place, so that they are compiled with it. */
  readonly siblings?: readonly Shader[];
}

type Place<Field> = Field extends Value
  ? Operand
  : Field extends readonly Value[]
    ? readonly Operand[]
    : Field;

/** A command's fields at one size. */
export type Placed<Fields> = { readonly [Name in keyof Fields]: Place<Fields[Name]> };

export type Launcher<Fields = never> = (fields: Placed<Fields>) => Launch | readonly Launch[];

export interface GpuKernel<Fields = never> extends Kernel<Fields> {
  readonly launcher: Launcher<Fields>;
}

export const defineKernel = <Fields>(
  name: string,
  launcher: Launcher<Fields>,
): GpuKernel<Fields> => ({ name, launcher });

/** Carries out one of the commands that the CPU's lowerings emit. */
export const standIn = <Fields>(
  command: Kernel<Fields>,
  launcher: Launcher<Fields>,
): GpuKernel<Fields> => defineKernel(command.name, launcher);

const MOST_VARIANTS = 4096;

/** Gives the same shader for the same arguments, since pipelines are kept by their shader. */
export function variants<Args extends (string | number | boolean | undefined)[]>(
  make: (...args: Args) => Shader,
): (...args: Args) => Shader {
  const made = new Map<string, Shader>();
  return (...args) => {
    const key = args.join();
    const shader = made.get(key) ?? make(...args);
    if (made.size >= MOST_VARIANTS) made.clear();
    made.set(key, shader);
    return shader;
  };
}

export const buffersOf = ({ reads, writes }: Shader): [name: string, dtype: DType][] => [
  ...Object.entries(reads),
  ...Object.entries(writes),
];

/** The first word is the number of groups, and each operand's offset follows. The list comes last. */
export const parameterNames = (shader: Shader): string[] => [
  "groups",
  ...buffersOf(shader).map(([name]) => `${name}_at`),
  ...(shader.integers ?? []),
  ...(shader.floats ?? []),
];

export const listStartOf = (shader: Shader): number =>
  4 * Math.ceil(parameterNames(shader).length / 4);

/** `fields` holds the shader's buffers and numbers, by name. An absent number is 0. */
export function launch(
  shader: Shader,
  given: object,
  groups: number,
  list: readonly number[] = [],
): Launch {
  const fields = given as Readonly<Record<string, unknown>>;
  const operands = buffersOf(shader).map(([name]) => fields[name] as Operand | undefined);
  const listStart = listStartOf(shader);
  const words = new Int32Array(listStart + list.length);
  const floats = new Float32Array(words.buffer);
  let next = 1 + operands.length;
  words[0] = groups;
  for (const name of shader.integers ?? []) words[next++] = Number(fields[name] ?? 0);
  for (const name of shader.floats ?? []) floats[next++] = Number(fields[name] ?? 0);
  words.set(list, listStart);
  return { shader, operands, words, groups };
}

/** A shader with a thread for each of `p.items`. `body` has its number in `i`, and may call `helpers`. */
export const forEachItem = (shader: Omit<Shader, "code">, body: string, helpers = ""): Shader => ({
  ...shader,
  integers: ["items", ...(shader.integers ?? [])],
  code: `${helpers}
fn run(group: i32, thread: i32) {
  let i = group * ${GROUP_THREADS} + thread;
  if (i >= p.items) { return; }
  ${body}
}`,
});

export const launchItems = (
  shader: Shader,
  fields: object,
  items: number,
  list?: readonly number[],
): Launch => launch(shader, { ...fields, items }, Math.ceil(items / GROUP_THREADS), list);

export const powerOfTwoAbove = (count: number): number =>
  2 ** Math.ceil(Math.log2(Math.max(count, 1)));
