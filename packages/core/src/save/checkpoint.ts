/** Everything that training changes, in TensorFlow's checkpoint format. */
import { getRandomState, setRandomState } from "../api/random.ts";
import { hostTensor } from "../create.ts";
import { invalid, TfnError, throwIfAborted } from "../errors.ts";
import { optimizerOf } from "../fit/compiled.ts";
import { decodeText, encodeText, type HostTensor } from "../host-tensor.ts";
import type { Layer } from "../layers/layer.ts";
import { describeTensor, listNames } from "../model/inputs.ts";
import { locate, type ModelSource, type Resolve } from "../model/load.ts";
import type { LoadOptions, Model } from "../model/model.ts";
import { Loading, parsing, Source } from "../model/source.ts";
import { isPlainObject } from "../nesting.ts";
import { checkOptions } from "../options.ts";
import { sameShape } from "../shape.ts";
import { fromHost, toHost } from "../tensor.ts";
import { Optimizer } from "../train/optimizer.ts";
import { Variable } from "../variable.ts";
import { BUNDLE_PREFIX, encodeBundle } from "./bundle.ts";
import type { Files } from "./files.ts";
import { isModel } from "./program.ts";

/** What to save or restore, under names of your choice. A compiled model brings its optimizer. */
export type TrainingState = Readonly<
  Record<string, Model | Layer | Optimizer | Variable | readonly Variable[]>
>;

/** What a checkpoint holds beside the variables. */
export interface CheckpointOptions {
  /** Any JSON, such as the epoch. `loadCheckpoint` gives it back. */
  readonly metadata?: unknown;
}

/** How `loadCheckpoint` reads its files. Each is as for `loadModel`. */
export type RestoreOptions = Pick<LoadOptions, "signal" | "fetch" | "trust">;

interface Manifest {
  readonly version: number;
  readonly keys: readonly string[];
  readonly metadata?: unknown;
}

const VERSION = 1;
const MANIFEST = "_MANIFEST";
const RANDOM_STATE = "_RANDOM_STATE";
const SLOT = "/.OPTIMIZER_SLOT/";

/** Variables are known by position, since layers' automatic names differ from run to run. */
class Inventory {
  readonly variables = new Map<string, Variable>();
  readonly optimizers = new Map<string, Optimizer>();

  constructor(state: TrainingState) {
    if (!isPlainObject(state))
      invalid("A checkpoint takes an object of what it holds, such as { model, optimizer }.");
    for (const [name, item] of Object.entries(state)) {
      if (!/^[A-Za-z]\w*$/.test(name))
        invalid(
          `${JSON.stringify(name)} must be letters, digits and "_", and start with a letter.`,
        );
      if (item instanceof Optimizer) this.optimizers.set(name, item);
      else if (item instanceof Variable) this.variables.set(name, item);
      else if (Array.isArray(item)) this.addList(name, item);
      else if (isModel(item) || (item as Layer | undefined)?.family) this.addModel(name, item);
      else invalid(`"${name}" is not a model, a layer, an optimizer or variables.`);
    }
  }

  /** Adds the optimizers' state. A slot's key starts with that of the variable that it serves. */
  withOptimizerState(): Map<string, Variable> {
    const all = new Map(this.variables);
    for (const [name, optimizer] of this.optimizers) {
      const slots = new Set<Variable>();
      for (const [key, weight] of this.variables) {
        for (const [kind, slot] of Object.entries(optimizer.slotsOf(weight) ?? {})) {
          all.set(`${key}${SLOT}${name}/${kind}`, slot);
          slots.add(slot);
        }
      }
      for (const variable of optimizer.variables) {
        if (slots.has(variable)) continue;
        if (!/^(iteration|learning_rate)$/.test(variable.name))
          invalid(`"${name}" holds ${variable.name}. Add the variable that it is for as well.`);
        all.set(`${name}/${variable.name}`, variable);
      }
    }
    return all;
  }

  private addList(name: string, variables: readonly Variable[]): void {
    for (const [index, variable] of variables.entries()) {
      if (!(variable instanceof Variable)) invalid(`Item ${index} of "${name}" is not a variable.`);
      this.variables.set(`${name}/${index}`, variable);
    }
  }

  private addModel(name: string, item: unknown): void {
    const family = (item as Partial<Layer>).family?.();
    this.addList(name, family ? (item as Layer).weights : (item as Model).variables);
    this.addList(`${name}/states`, family?.flatMap(({ states }) => states) ?? []);
    this.addList(`${name}/seeds`, family?.flatMap(({ seedStates }) => seedStates) ?? []);
    const optimizer = isModel(item) && optimizerOf(item);
    if (optimizer) this.optimizers.set(`${name}/optimizer`, optimizer);
  }
}

export function encodeCheckpoint(state: TrainingState, options: CheckpointOptions = {}): Files {
  checkOptions("A checkpoint", options, { metadata: true });
  const variables = new Inventory(state).withOptimizerState();
  const tensors = new Map(Array.from(variables, ([key, variable]) => [key, toHost(variable)]));
  const manifest: Manifest = {
    version: VERSION,
    keys: [...tensors.keys()],
    metadata: options.metadata,
  };
  tensors.set(MANIFEST, hostTensor(JSON.stringify(manifest)));
  tensors.set(RANDOM_STATE, hostTensor(getRandomState(), [2], "int64"));
  // TensorFlow finds the bundle in a folder by this file.
  const pointer = encodeText(`model_checkpoint_path: "${BUNDLE_PREFIX}"\n`);
  return new Map([["checkpoint", [pointer]], ...encodeBundle(tensors)]);
}

async function readSaved(source: Source): Promise<[Manifest, Map<string, HostTensor>]> {
  const { Checkpoint } = await import("../formats/tensorflow/checkpoint.ts");
  const checkpoint = await Checkpoint.open(source);
  const read = (keys: readonly string[]): Promise<HostTensor[]> =>
    checkpoint.read(keys.map((name) => ({ name, slice: "" })));
  const [{ data }] = await read([MANIFEST]);
  const manifest = parsing(source.locate(), "checkpoint", (): Manifest => {
    const parsed = JSON.parse(decodeText(data[0] as Uint8Array));
    if (parsed.version !== VERSION)
      invalid(`it has version ${parsed.version}, and needs a later release of tfn.`);
    return { ...parsed, keys: parsed.keys.map(String) };
  });
  const keys = [...manifest.keys, RANDOM_STATE];
  return [manifest, new Map((await read(keys)).map((value, index) => [keys[index], value]))];
}

/** Checks everything before it assigns anything. Parts that `state` does not name are left out. */
function restore(state: TrainingState, saved: ReadonlyMap<string, HostTensor>, file: string): void {
  const refuse = (message: string): never => {
    throw new TfnError("INVALID_ARGUMENT", `${message} Nothing was restored.`, { file });
  };
  const check = (variables: ReadonlyMap<string, Variable>): void => {
    for (const [key, variable] of variables) {
      const value = saved.get(key);
      if (!value) {
        const parts = new Set(Array.from(saved.keys(), (each) => each.split("/")[0]));
        parts.delete(RANDOM_STATE);
        refuse(`it has no ${key} (${variable.name}). It holds ${listNames(parts)}.`);
      } else if (value.dtype !== variable.dtype || !sameShape(value.shape, variable.shape)) {
        const [theirs, ours] = [value, variable].map(describeTensor);
        refuse(`${key} was saved as ${theirs}, but ${variable.name} is ${ours}.`);
      }
    }
  };
  const inventory = new Inventory(state);
  check(inventory.variables);
  for (const key of saved.keys()) {
    const [owner, slot] = key.split(SLOT);
    const weight = inventory.variables.get(owner);
    if (slot && weight) inventory.optimizers.get(slot.replace(/\/[^/]*$/, ""))?.build([weight]);
    if (!slot && !weight && /\/\d+$/.test(key) && Object.hasOwn(state, key.split("/")[0]))
      refuse(`it holds ${key}, and so more variables than were given.`);
  }
  const variables = inventory.withOptimizerState();
  check(variables);
  for (const [key, variable] of variables) {
    using value = fromHost(saved.get(key) as HostTensor);
    variable.assign(value);
  }
  const [seed, draws] = (saved.get(RANDOM_STATE) as HostTensor<BigInt64Array>).data;
  setRandomState([seed, draws]);
}

/** `loadCheckpoint`, but for how the host reads paths. */
export async function loadCheckpointWith(
  resolve: Resolve,
  state: TrainingState,
  from: ModelSource,
  options: RestoreOptions = {},
): Promise<unknown> {
  checkOptions("loadCheckpoint", options, { signal: true, fetch: true, trust: true });
  const loading = new Loading(options);
  try {
    const { folder, name } = await locate(from, options, resolve);
    let source = new Source(folder, loading);
    const file = source.locate(name);
    if (name && (name.endsWith(".zip") || (await source.list()))) {
      const { unpack } = await import("../model/archive.ts");
      source = await unpack({ source, name, bytes: await source.read(name) }, "zip");
    } else if (name) source = source.subfolder(name);
    const [{ metadata }, saved] = await readSaved(source);
    throwIfAborted(options.signal);
    restore(state, saved, file);
    return metadata;
  } finally {
    loading.stop();
  }
}
