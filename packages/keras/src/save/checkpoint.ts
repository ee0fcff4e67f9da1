/** Everything that training changes, in TensorFlow's checkpoint format. */

import { setRandomState, TfnError, type Variable } from "@tfn/core";
import {
  checkAssignable,
  checkOptions,
  decodeText,
  encodeText,
  fromHost,
  type HostTensor,
  hostTensor,
  inSlices,
  invalid,
  sameShape,
  stateVariable,
  throwIfAborted,
  toHostAsync,
} from "@tfn/core/internal";
import {
  BUNDLE_PREFIX,
  describeTensor,
  encodeBundle,
  type Files,
  Loading,
  type LoadOptions,
  listNames,
  locate,
  type ModelSource,
  openCheckpoint,
  parsing,
  type Resolve,
  Source,
  unzip,
} from "@tfn/models/internal";
import { insertFactors } from "./before-lora.ts";
import { Inventory, SLOT, type TrainableFlags, type TrainingState } from "./inventory.ts";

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
  /** Release 0.1 wrote none. */
  readonly trainable?: TrainableFlags;
  /** Of the pipelines, by their names. */
  readonly positions?: Readonly<Record<string, readonly number[]>>;
  readonly metadata?: unknown;
}

const VERSION = 1;
const MANIFEST = "_MANIFEST";
const RANDOM_STATE = "_RANDOM_STATE";

/** The file "checkpoint", by which TensorFlow finds the bundle. `subfolder` ends in "/". */
export const checkpointPointer = (subfolder = ""): Uint8Array =>
  encodeText(`model_checkpoint_path: "${subfolder}${BUNDLE_PREFIX}"\n`);

/** The state is taken before this first waits, so training may go on meanwhile. */
export async function encodeCheckpoint(
  state: TrainingState,
  options: CheckpointOptions = {},
): Promise<Files> {
  checkOptions("A checkpoint", options, { metadata: true });
  const inventory = new Inventory(state);
  const variables = inventory.withOptimizerState();
  const manifest: Manifest = {
    version: VERSION,
    keys: [...variables.keys()],
    trainable: inventory.trainableFlags(),
    positions: Object.fromEntries(
      Array.from(inventory.datasets, ([name, { position }]) => [name, position]),
    ),
    metadata: options.metadata,
  };
  const described = hostTensor(JSON.stringify(manifest));
  const values = await Promise.all([...variables.values(), stateVariable()].map(toHostAsync));
  const tensors = new Map([...manifest.keys, RANDOM_STATE].map((key, at) => [key, values[at]]));
  tensors.set(MANIFEST, described);
  return new Map([
    ["checkpoint", [checkpointPointer()]],
    ...(await inSlices(encodeBundle(tensors))),
  ]);
}

async function readSaved(source: Source): Promise<[Manifest, Map<string, HostTensor>]> {
  const checkpoint = await openCheckpoint(source);
  const read = (keys: readonly string[]): Promise<HostTensor[]> =>
    checkpoint.read(keys.map((name) => ({ name, slice: "" })));
  const [{ data }] = await read([MANIFEST]);
  const manifest = parsing(source.locate(), "checkpoint", (): Manifest => {
    const parsed = JSON.parse(decodeText(data[0] as Uint8Array));
    if (parsed.version !== VERSION)
      invalid(`it has version ${parsed.version}, and needs a later release of tfn.`);
    const trainable = parsed.trainable && { ...parsed.trainable };
    if (Object.values(trainable ?? {}).some((flag) => typeof flag !== "boolean"))
      invalid("its list of what is trainable is malformed.");
    return { ...parsed, keys: parsed.keys.map(String), trainable };
  });
  const keys = [...manifest.keys, RANDOM_STATE];
  return [manifest, new Map((await read(keys)).map((value, index) => [keys[index], value]))];
}

const parentOf = (key: string): string => key.slice(0, key.lastIndexOf("/"));

/** Checks everything before it assigns anything. Parts that `state` does not name are left out. */
function restore(
  state: TrainingState,
  saved: ReadonlyMap<string, HostTensor>,
  { trainable = {}, positions = {} }: Manifest,
  file: string,
): void {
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
  const inventory = new Inventory(state, (key) => saved.has(`${key}/iteration`));
  for (const name of inventory.datasets.keys()) {
    const position = positions?.[name];
    if (!Array.isArray(position) || !position.every(Number.isSafeInteger))
      refuse(`it has no position for "${name}".`);
  }
  check(inventory.variables);
  const stepped = new Set<string>();
  for (const key of saved.keys()) {
    const [owner, slot] = key.split(SLOT);
    const weight = inventory.variables.get(owner);
    if (slot && weight) {
      inventory.optimizers.get(parentOf(slot))?.build([weight]);
      stepped.add(parentOf(key));
    }
    if (!slot && !weight && /\/\d+$/.test(key) && Object.hasOwn(state, key.split("/")[0]))
      refuse(`it holds ${key}, and so more variables than were given.`);
  }
  const all = inventory.withOptimizerState();
  // A variable that had no slots then, as a frozen one has none, gets fresh ones if it has any now.
  const isSaved = (key: string): boolean => !key.includes(SLOT) || stepped.has(parentOf(key));
  const variables = new Map([...all].filter(([key]) => isSaved(key)));
  check(variables);
  checkAssignable(all.values());
  inventory.setTrainableFlags(trainable);
  for (const [name, optimizer] of inventory.optimizers) {
    for (const [key, weight] of inventory.variables)
      if (!stepped.has(key + SLOT + name)) optimizer.resetSlots(weight);
  }
  for (const [key, variable] of variables) {
    using value = fromHost(saved.get(key) as HostTensor);
    variable.assign(value);
  }
  for (const [name, dataset] of inventory.datasets) dataset.position = positions[name];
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
  return Loading.of(options, async (loading) => {
    const { folder, name } = await locate(from, options, resolve);
    let source = new Source(folder, loading);
    const file = source.locate(name);
    if (name && (name.endsWith(".zip") || (await source.list()))) {
      source = await unzip(source, name);
    } else if (name) source = source.subfolder(name);
    const [manifest, saved] = await readSaved(source);
    const values = manifest.trainable ? saved : await insertFactors(state, saved);
    throwIfAborted(options.signal);
    restore(state, values, manifest, file);
    return manifest.metadata;
  });
}
