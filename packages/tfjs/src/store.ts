/** How a TF.js tensor holds a tfn tensor. */
import * as tf from "@tensorflow/tfjs";
import { type Tensor, tensor, type Values } from "@tfn/core";
import { type HostData, untracked } from "@tfn/core/internal";
import { startIfNeeded } from "./start-up.ts";

export const BACKEND_NAME = "tfn";

/**
 * A TF.js `dataId` is any object, so the elements are kept on it, which spares each op several
 * lookups in a WeakMap. One that came from another backend gains the same fields.
 */
interface DataId {
  tfnTensor?: Tensor | undefined;
  tfnReferences: number;
  /** What `readSync` gave. Programs call it in loops, since on TF.js's backends it is free. */
  tfnValues?: tf.backend_util.BackendValues | undefined;
}

class OwnDataId implements DataId {
  tfnTensor: Tensor | undefined;
  tfnReferences = 1;
  tfnValues: DataId["tfnValues"] = undefined;
  /** The engine's record of it. See `keepRecordsOnDataIds`. */
  record: unknown = undefined;

  constructor(held: Tensor) {
    this.tfnTensor = held;
  }
}

/** The engine has a record of each `dataId` in a WeakMap, whose upkeep is a fifth of a small op. */
export function keepRecordsOnDataIds(): void {
  const { state } = tf.engine();
  const others: WeakMap<object, unknown> = state.tensorInfo;
  const records = {
    get: (id: object): unknown => (id instanceof OwnDataId ? id.record : others.get(id)),
    has: (id: object): boolean => records.get(id) !== undefined,
    set(id: object, record: unknown): void {
      if (id instanceof OwnDataId) id.record = record;
      else others.set(id, record);
    },
    delete(id: object): void {
      if (id instanceof OwnDataId) id.record = undefined;
      else others.delete(id);
    },
  };
  state.tensorInfo = records as never;
}

const ARRAYS = {
  float32: Float32Array,
  complex64: Float32Array,
  int32: Int32Array,
};

function toTensor(values: tf.backend_util.BackendValues, shape: number[], dtype: tf.DataType) {
  let data: unknown = values;
  if (dtype === "bool") data = new Uint8Array(values as Uint8Array).map((value) => +(value !== 0));
  // A TensorBuffer leaves the strings that were never set undefined.
  else if (dtype === "string") data = Array.from(values as Uint8Array[], (bytes) => bytes ?? "");
  else if (!(values instanceof ARRAYS[dtype])) data = new ARRAYS[dtype](values as Uint8Array);
  startIfNeeded();
  return untracked(() => tensor(data as Values, shape, dtype));
}

class TfnBackend extends tf.KernelBackend {
  private dataIds = 0;

  /** Takes over `held`. */
  adopt(held: Tensor): tf.TensorInfo {
    this.dataIds++;
    const dataId = new OwnDataId(held);
    // A loop, since spreading a frozen array takes V8's slow way.
    const { shape, dtype } = held;
    const sizes: number[] = [];
    for (let axis = 0; axis < shape.length; axis++) sizes.push(shape[axis]);
    return { dataId, shape: sizes, dtype: dtype as tf.DataType };
  }

  /** Borrowed. Reshaping shares a `dataId`, so the shape may not be that of the TF.js tensor. */
  held(dataId: object): Tensor {
    if (!(dataId as DataId).tfnTensor) tf.engine().moveData(this, dataId);
    return (dataId as DataId).tfnTensor as Tensor;
  }

  override write(values: tf.backend_util.BackendValues, shape: number[], dtype: tf.DataType) {
    return this.adopt(toTensor(values, shape, dtype)).dataId;
  }

  override move(
    dataId: DataId,
    values: tf.backend_util.BackendValues,
    shape: number[],
    dtype: tf.DataType,
    references: number,
  ): void {
    dataId.tfnTensor = toTensor(values, shape, dtype);
    dataId.tfnReferences = references;
    this.dataIds++;
  }

  override readSync(dataId: DataId): tf.backend_util.BackendValues {
    const held = this.held(dataId);
    const read = (): HostData | string[] =>
      held.dtype === "string" ? held.bytesSync() : held.dataSync();
    dataId.tfnValues ??= read() as tf.backend_util.BackendValues;
    return dataId.tfnValues;
  }

  override async read(dataId: DataId): Promise<tf.backend_util.BackendValues> {
    const held = this.held(dataId);
    if (held.storage.isReadable) return this.readSync(dataId);
    return (dataId.tfnValues ?? (await held.data())) as tf.backend_util.BackendValues;
  }

  override refCount(dataId: DataId): number {
    return dataId.tfnTensor ? dataId.tfnReferences : 0;
  }

  override incRef(dataId: DataId): void {
    this.held(dataId);
    dataId.tfnReferences++;
  }

  override disposeData(dataId: DataId, force = false): boolean {
    if (!dataId.tfnTensor) return true;
    if (--dataId.tfnReferences > 0 && !force) return false;
    dataId.tfnTensor.dispose();
    dataId.tfnTensor = dataId.tfnValues = undefined;
    this.dataIds--;
    return true;
  }

  override numDataIds(): number {
    return this.dataIds;
  }

  override memory(): { unreliable: boolean } {
    return { unreliable: false };
  }

  override async time(body: () => void): Promise<tf.BackendTimingInfo> {
    const start = tf.util.now();
    body();
    return { kernelMs: tf.util.now() - start };
  }

  override floatPrecision(): 32 {
    return 32;
  }

  /** tfn's backend is shared with the rest of the program, and stays. */
  override dispose(): void {}
}

export const store: TfnBackend = new TfnBackend();

/** A TF.js tensor that takes over `held`. */
export const toTfjs = (held: Tensor): tf.Tensor =>
  tf.engine().makeTensorFromTensorInfo(store.adopt(held), store);
