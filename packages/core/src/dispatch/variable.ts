import { invalid, TfnError } from "../support/errors.ts";
import { checkOptions } from "../support/options.ts";
import type { DType } from "../tensor/dtype.ts";
import type { HostData } from "../tensor/host-tensor.ts";
import { keep, unwatch, watch } from "../tensor/lifetime.ts";
import { formatShape } from "../tensor/shape.ts";
import { fromHost, Tensor, toHost } from "../tensor/tensor.ts";
import { type TensorLike, tensor } from "./create.ts";
import { activeInterceptor } from "./dispatch.ts";
import { op } from "./execute-op.ts";
import { activeTrace, isSymbolic, untraceable } from "./symbolic.ts";

/** The options of `variable`. */
export interface VariableOptions {
  /** For errors and saved files. It need not be unique. */
  readonly name?: string | undefined;
  /** Whether optimizers update it by default. True unless said otherwise. */
  readonly trainable?: boolean | undefined;
  /** Of an initial value that is not a tensor. */
  readonly dtype?: DType | undefined;
}

/**
 * A cell that holds a tensor, and is usable wherever one is. Assigning replaces the tensor and
 * never overwrites it, so whatever was read earlier keeps its value. `tidy` leaves variables alone.
 */
export class Variable extends Tensor {
  readonly name: string;
  /** Whether optimizers update it by default. */
  trainable: boolean;
  /** @internal Settles when the last asynchronous run that is going to assign it has ended. */
  claim: Promise<void> | undefined = undefined;
  /** @internal See `randomStream`. */
  isRandomStream = false;

  /** @internal */
  constructor(initial: Tensor, { name = "variable", trainable = true }: VariableOptions) {
    super(initial.spec, initial.storage);
    keep(this);
    this.name = name;
    this.trainable = trainable;
  }

  /** @internal A snapshot that the gradient tape takes for the variable itself. */
  override share(): Tensor {
    activeInterceptor()?.notice?.(this);
    return new Tensor(this.spec, (activeTrace()?.readVariable(this) ?? this).storage, this.id);
  }

  /** @internal */
  override host<Data extends HostData = HostData>(): Data {
    using current = this.share();
    return current.host();
  }

  /** The current value, as a tensor that belongs to the caller. */
  read(): Tensor {
    return this.share();
  }

  /**
   * Replaces the value with one of the same dtype and shape. It throws while an asynchronous run or
   * a step of `fit` that assigns this variable is under way.
   */
  assign(value: TensorLike): this {
    using next = value instanceof Tensor ? value.share() : tensor(value, null, this.dtype);
    if (this.claim) checkAssignable([this]);
    this.store(next);
    return this;
  }

  /** @internal `assign`, for the run that has claimed it. */
  store(next: Tensor): void {
    if (next.spec.key !== this.spec.key && (next.dtype !== this.dtype || next.size !== -1)) {
      const given = `${next.dtype} ${formatShape(next.spec.shape)}`;
      invalid(
        `${this.name} is ${this.dtype} ${formatShape(this.shape)}, and cannot be assigned ${given}.`,
      );
    }
    const previous = this.storage;
    const trace = activeTrace();
    if (trace) trace.writeVariable(this, next);
    else {
      if (isSymbolic(next)) throw untraceable();
      unwatch(this);
      this.held = next.storage.retain();
      watch(this);
      previous.release();
    }
  }

  /** Adds `delta` to the value. */
  assignAdd(delta: TensorLike): this {
    using sum = op("AddV2", [this, delta]);
    return this.assign(sum);
  }

  /** Takes `delta` from the value. */
  assignSub(delta: TensorLike): this {
    using difference = op("Sub", [this, delta]);
    return this.assign(difference);
  }
}

/**
 * Makes a variable. A tensor given as the initial value is borrowed.
 *
 * @example
 * const count = tfn.variable(0);
 * count.assignAdd(1);
 * count.dispose();
 */
export function variable(initial: TensorLike, options: VariableOptions = {}): Variable {
  checkOptions("variable", options, { name: true, trainable: true, dtype: true });
  using value = initial instanceof Tensor ? initial.share() : tensor(initial, null, options.dtype);
  if (options.dtype && value.dtype !== options.dtype) {
    invalid(`a ${options.dtype} variable cannot start from a ${value.dtype} tensor.`);
  }
  if (!isSymbolic(value)) return new Variable(value, options);
  // Made while tracing, as an optimizer's slots are: it starts from a constant, and outlives the trace.
  using concrete = fromHost(toHost(value));
  return new Variable(concrete, options);
}

/** The state of a stream of random numbers: its seed, and the number of draws so far. */
export function randomStream(name: string, seed: number | bigint): Variable {
  const stream = variable([seed, 0], { name, dtype: "int64", trainable: false });
  stream.isRandomStream = true;
  return stream;
}

/** For a caller that must assign all of `variables` or none. */
export function checkAssignable(variables: Iterable<Variable>): void {
  if (activeTrace()) return;
  for (const { name, claim, isRandomStream } of variables) {
    if (!claim || isRandomStream) continue;
    throw new TfnError(
      "FAILED_PRECONDITION",
      `${name} cannot be assigned now: a run or a step of fit is under way, and would overwrite it. Await the run first, or assign in a callback of fit.`,
    );
  }
}
