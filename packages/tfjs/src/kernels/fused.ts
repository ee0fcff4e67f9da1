/** Compiles a kernel of several ops into one pass over the data. */

import type { Tensor } from "@tfn/core";
import {
  activeBackend,
  activeInterceptor,
  type Executable,
  KeyTrie,
  type Traced,
  trace,
  track,
} from "@tfn/core/internal";
import { type Inputs, type Kernel, scoped, temporary } from "./kernel.ts";

type Body = (inputs: Inputs, attrs: never) => Tensor;

interface Compiled {
  readonly traced: Traced;
  readonly executable: Executable;
}

const MOST_COMPILED = 1024;
/** Not `jit`, whose keys are strings: building one would double the time of a small call. */
let cache = new KeyTrie<Compiled>();
let held: Compiled[] = [];

function compile(body: Body, inputs: Inputs, attrs: never): Compiled {
  const names = Object.keys(inputs);
  const traced = trace(Object.values(inputs), (parameters) => {
    const named = Object.fromEntries(names.map((name, index) => [name, parameters[index]]));
    const result = scoped(() => body(named, attrs));
    // The trace frees what it tracks.
    track(result);
    return [result];
  });
  try {
    return held[held.push({ traced, executable: activeBackend().compile(traced.graph) }) - 1];
  } catch (error) {
    traced.dispose();
    throw error;
  }
}

function clear(): void {
  for (const { traced, executable } of held) {
    executable.dispose();
    traced.dispose();
  }
  [cache, held] = [new KeyTrie(), []];
}

export const fused =
  (body: Body): Kernel =>
  (inputs, attrs) => {
    if (activeInterceptor()) return body(inputs, attrs);
    // Calls that fail leave nodes too.
    if (held.length >= MOST_COMPILED || cache.census.nodes > 64 * MOST_COMPILED) clear();
    const args: Tensor[] = [];
    let node = cache.child(activeBackend()).child(body).byAttrs(attrs);
    for (const name in inputs) {
      args.push(inputs[name]);
      node = node.child(name).child(inputs[name].spec.key);
    }
    node.entry ??= compile(body, inputs, attrs);
    const { executable, traced } = node.entry;
    args.push(...traced.captures);
    return temporary(executable.runSync(args)[0]);
  };
