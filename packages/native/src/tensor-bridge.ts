import type { DType, Tensor, TypedArray } from "@tfn/core";
import {
  type Backend,
  DTYPES,
  dtypeOfCode,
  fromHandle,
  type Handle,
  type HostData,
  isHandle,
  type Spec,
  specOf,
  unsupported,
  viewArray,
  zeroedArray,
} from "@tfn/core/internal";
import type { Addon, Descriptions } from "./addon.ts";
import { translate } from "./status.ts";

function describes(descriptions: Descriptions, at: number, spec: Spec): boolean {
  const { shape } = spec;
  if (!spec.ranked || descriptions[at + 2] !== shape.length) return false;
  for (let axis = 0; axis < shape.length; axis++) {
    if (descriptions[at + 3 + axis] !== shape[axis]) return false;
  }
  return true;
}

function specAt(descriptions: Descriptions, at: number): Spec {
  const sizes = descriptions.subarray(at + 3, at + 3 + descriptions[at + 2]);
  // `| 0` keeps V8's arrays of sizes integer arrays, as they are everywhere else.
  const shape = Array.from(sizes, (size) => (size < 2 ** 30 ? size | 0 : size));
  return specOf(dtypeOfCode(descriptions[at + 1]) as DType, shape);
}

/** Moves between tfn's tensors and the addon's ids. */
export class TensorBridge {
  protected readonly addon: Addon;
  private readonly backend: Backend;
  private readonly lent: Handle[] = [];

  constructor(addon: Addon, backend: Backend) {
    this.addon = addon;
    this.backend = backend;
  }

  create({ dtype, shape }: Spec, data: HostData): Handle {
    if (isHandle(dtype)) {
      unsupported(`a ${dtype} made on another backend cannot move to the native one.`);
    }
    try {
      return this.addon.createTensor(DTYPES[dtype].code, shape, data as TypedArray);
    } catch (error) {
      throw translate(error);
    }
  }

  allocate({ dtype, shape }: Spec): Handle {
    try {
      return this.addon.allocateTensor(DTYPES[dtype].code, shape);
    } catch (error) {
      throw translate(error);
    }
  }

  read(handle: Handle, { dtype, shape }: Spec): HostData {
    if (isHandle(dtype)) {
      unsupported(`a ${dtype} cannot leave the native backend.`);
    }
    try {
      if (dtype === "string") return this.addon.tensorStringsSync(handle);
      const data = zeroedArray(dtype, shape);
      this.addon.tensorDataSync(handle, data);
      return data;
    } catch (error) {
      throw translate(error);
    }
  }

  /** Gives `use` the elements where they lie. */
  inPlace<Result>(handle: Handle, spec: Spec, use: (values: TypedArray) => Result): Result {
    return this.addon.lendTensor(handle, (bytes) =>
      use(viewArray(spec.dtype, bytes, 0, spec.size)),
    );
  }

  /** The tensor's id, valid until `endLoans`. */
  lend(tensor: Tensor): Handle {
    const { storage, spec } = tensor;
    const handle = storage.handleOn(this.backend);
    if (spec === storage.spec || spec.key === storage.spec.key) return handle;
    // TensorFlow's handles have one shape each, so a view needs a handle of its own.
    const view = this.view(handle, storage.spec, spec);
    this.lent.push(view);
    return view;
  }

  protected view(handle: Handle, _source: Spec, { dtype, shape }: Spec): Handle {
    return this.addon.viewTensor(handle, DTYPES[dtype].code, shape);
  }

  endLoans(): void {
    while (this.lent.length > 0) this.addon.deleteTensor(this.lent.pop() as Handle);
  }

  /** Calls the addon through `use`, with the tensors' ids. */
  withIds<T>(tensors: readonly Tensor[], use: (ids: Handle[]) => T): T {
    try {
      return use(tensors.map((tensor) => this.lend(tensor)));
    } catch (error) {
      throw translate(error);
    } finally {
      this.endLoans();
    }
  }

  /**
   * Wraps `count` described tensors. `specs` holds a guess at each one's spec, whose dtype must be
   * right, and is corrected in place: the next call usually finds it right and allocates nothing.
   */
  adopt(descriptions: Descriptions, count: number, specs: Spec[] = []): Tensor[] {
    const tensors = new Array<Tensor>(count);
    for (let port = 0, at = 0; port < count; port++) {
      if (port === specs.length || !describes(descriptions, at, specs[port])) {
        specs[port] = specAt(descriptions, at);
      }
      tensors[port] = fromHandle(specs[port], this.backend, descriptions[at] | 0);
      at += 3 + specs[port].shape.length;
    }
    return tensors;
  }
}
