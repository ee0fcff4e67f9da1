import {
  cast,
  type DType,
  dispose,
  fill,
  mul,
  type Tensor,
  type TensorLike,
  TfnError,
  tidy,
  Variable,
  variable,
} from "@tfn/core";
import {
  asTensor,
  atOnce,
  checkAssignable,
  checkType,
  eagerly,
  formatShape,
  inOneStep,
  invalid,
  isFloat,
  unsupported,
  variableGradsInSteps,
  type Work,
  withReadableBackend,
} from "@tfn/core/internal";
import { type Clipping, checkClipping, clip } from "./clipping.ts";
import { checkRange, type KerasConfig, toKeras } from "./options.ts";
import type { KerasSchedule, Schedule } from "./schedules.ts";

/** What every optimizer takes. */
export interface OptimizerOptions extends Clipping {
  readonly learningRate?: number | Schedule;
  /** Each step first shrinks every variable by this times the learning rate. */
  readonly weightDecay?: number | null;
  readonly name?: string;
}

/** Updates one variable, and its slots by their names. */
export type Update = (
  weight: Variable,
  gradient: Tensor,
  slots: Readonly<Record<string, Variable>>,
) => void;

/** What tells one kind of optimizer from another. */
export interface Algorithm {
  readonly className: string;
  /** The state kept for each variable. Keras lists it group by group, and within a group by variable. */
  readonly slots: readonly (readonly string[])[];
  readonly initialSlotValue?: number;
  /** One more number of state, for all variables. It starts at 1, and `next` gives it for each step. */
  readonly shared?: { readonly name: string; next(value: Tensor, steps: Tensor): Tensor };
  /** Works out what all variables of one dtype share in a step. `steps` counts those before it. */
  prepare(learningRate: Tensor, steps: Tensor, shared: Tensor): Update;
}

type Pair = readonly [Variable, Tensor];

const describe = ({ dtype, shape }: Tensor): string => `${dtype} ${formatShape(shape)}`;

function checkVariable(weight: Variable): void {
  if (!(weight instanceof Variable))
    invalid("An optimizer can update only what `tfn.variable` returns.");
  if (!isFloat(weight.dtype))
    invalid(`An optimizer cannot update "${weight.name}", which is ${weight.dtype}.`);
  if (weight.isDisposed)
    throw new TfnError("DISPOSED", `The variable "${weight.name}" has been disposed.`);
}

/** Updates variables from their gradients, as Keras 3 does. Make one with `tfn.train.adam` and the like. */
export class Optimizer implements Disposable {
  /** The number of steps taken, as int64. */
  readonly iterations: Variable;
  private readonly algorithm: Algorithm;
  private readonly options: Required<OptimizerOptions>;
  private readonly rate: Variable | Schedule;
  private readonly shared: Variable[];
  private readonly slots = new Map<Variable, Record<string, Variable>>();
  private readonly undecayed = new WeakSet<Variable>();

  /** @internal */
  constructor(algorithm: Algorithm, options: Required<OptimizerOptions>) {
    const { learningRate, weightDecay } = options;
    checkClipping(options);
    checkRange("at least 0", {
      weightDecay: weightDecay ?? 0,
      ...(typeof learningRate !== "function" && { learningRate }),
    });
    this.algorithm = algorithm;
    this.options = options;
    this.iterations = variable(0n, { name: "iteration", trainable: false });
    this.rate =
      typeof learningRate === "function"
        ? learningRate
        : variable(learningRate, { name: "learning_rate", trainable: false });
    this.shared = algorithm.shared
      ? [variable(1, { name: algorithm.shared.name, trainable: false })]
      : [];
  }

  /** The rate of the next step. Setting it takes effect in compiled steps too. */
  get learningRate(): number {
    const read = (): number => tidy(() => this.currentRate().arraySync() as number);
    return eagerly(() => withReadableBackend(read));
  }

  /** A compiled step follows the new rate. A schedule cannot be set. */
  set learningRate(learningRate: number) {
    if (!(this.rate instanceof Variable))
      invalid("This optimizer's learning rate follows a schedule, and cannot be set.");
    checkRange("at least 0", { learningRate });
    this.rate.assign(learningRate);
  }

  /** All of the state, with Keras's names and in its order. Read and assign them to save and restore it. */
  get variables(): Variable[] {
    return this.stateFor([...this.slots.keys()]);
  }

  /** @internal `variables`, had it met just these weights, in this order. */
  stateFor(weights: readonly Variable[]): Variable[] {
    const built = weights.map((weight) => this.slots.get(weight) as Record<string, Variable>);
    const slots = this.algorithm.slots.flatMap((group) =>
      built.flatMap((own) => group.map((name) => own[name])),
    );
    return [
      this.iterations,
      ...(this.rate instanceof Variable ? [this.rate] : []),
      ...slots,
      ...this.shared,
    ];
  }

  /** @internal The state that a step assigns, which is all but the learning rate. */
  get stepState(): Variable[] {
    return this.variables.filter((each) => each !== this.rate);
  }

  /** @internal The state kept for one variable, by Keras's names. */
  slotsOf(weight: Variable): Readonly<Record<string, Variable>> | undefined {
    return this.slots.get(weight);
  }

  /** Makes the state for those of `weights` that have none. A step does so too; restoring needs it sooner. */
  build(weights: Iterable<Variable>): this {
    this.checkAlive();
    for (const weight of weights) {
      checkVariable(weight);
      if (this.slots.has(weight)) continue;
      using initial = this.initialSlot(weight);
      const slot = (name: string): Variable =>
        eagerly(() =>
          variable(initial, {
            name: `${weight.name.replaceAll("/", "_")}_${name}`,
            trainable: false,
          }),
        );
      this.slots.set(
        weight,
        Object.fromEntries(this.algorithm.slots.flat().map((name) => [name, slot(name)])),
      );
    }
    return this;
  }

  /** @internal Puts a variable's state back to what `build` made. */
  resetSlots(weight: Variable): void {
    const slots = this.slots.get(weight);
    if (!slots) return;
    using initial = this.initialSlot(weight);
    for (const slot of Object.values(slots)) slot.assign(initial);
  }

  /** Spares variables, such as biases, from `weightDecay`. Call it before the step is compiled. */
  excludeFromWeightDecay(weights: Iterable<Variable>): this {
    for (const weight of weights) this.undecayed.add(weight);
    return this;
  }

  /**
   * Takes one step that lowers a scalar loss, and returns the loss from before the step. It
   * updates the trainable ones of `variables`, or else every trainable variable that `loss` uses.
   */
  minimize(loss: () => Tensor, variables?: readonly Variable[]): Tensor {
    checkType("The loss to differentiate", loss, "function");
    return tidy(() => atOnce(this.minimizeInSteps(inOneStep(loss), variables)));
  }

  /** @internal Use inside `tidy`. */
  *minimizeInSteps(loss: Work<Tensor>, variables?: readonly Variable[]): Work<Tensor> {
    this.checkAlive();
    const { value, grads } = yield* variableGradsInSteps(loss, variables);
    // As in Keras, a variable that this loss does not reach still has its place in the state.
    if (variables) this.build(variables.filter(({ trainable }) => trainable));
    yield* this.applyInSteps(grads);
    return value;
  }

  /** Takes one step, given pairs of a variable and its gradient, such as `variableGrads`'s map. */
  applyGradients(gradients: Iterable<readonly [Variable, TensorLike]>): void {
    tidy(() => atOnce(this.applyInSteps(gradients)));
  }

  /** The settings as Keras serialises them. `tfn.train.fromConfig` reads them back. */
  getConfig(): KerasConfig {
    const { rate } = this;
    const learningRate =
      rate instanceof Variable
        ? this.learningRate
        : ((rate as Partial<KerasSchedule>).getConfig?.() ??
          unsupported("A schedule that is a function of your own cannot be saved."));
    return toKeras("keras.optimizers", this.algorithm.className, { ...this.options, learningRate });
  }

  /** Frees the state. The variables that it trained stay. */
  dispose(): void {
    dispose(this.variables);
    this.slots.clear();
  }

  /** Lets `using` free it. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  private *applyInSteps(gradients: Iterable<readonly [Variable, TensorLike]>): Work<void> {
    const pairs = checkPairs(gradients);
    const weights = pairs.map(([weight]) => weight);
    checkAssignable([this.iterations, ...weights]);
    this.build(weights);
    const { weightDecay } = this.options;
    const clipped = clip(
      pairs.map(([, gradient]) => gradient),
      this.options,
    );
    const anyRate = this.currentRate();
    const [shared] = this.shared;
    if (this.algorithm.shared) shared.assign(this.algorithm.shared.next(shared, this.iterations));
    for (const dtype of new Set<DType>(pairs.map(([weight]) => weight.dtype))) {
      const rate = cast(anyRate, dtype);
      const update = this.algorithm.prepare(rate, this.iterations, shared);
      for (const [index, weight] of weights.entries()) {
        if (weight.dtype !== dtype) continue;
        tidy(() => {
          if (weightDecay && !this.undecayed.has(weight))
            weight.assignSub(mul(weight, mul(rate, weightDecay)));
          update(weight, clipped[index], this.slots.get(weight) ?? {});
        });
        yield;
      }
    }
    this.iterations.assignAdd(1);
  }

  private checkAlive(): void {
    if (this.iterations.isDisposed)
      throw new TfnError("DISPOSED", "The optimizer has been disposed.");
  }

  private initialSlot({ shape, dtype }: Variable): Tensor {
    return eagerly(() => fill(shape, this.algorithm.initialSlotValue ?? 0, dtype));
  }

  private currentRate(): Tensor {
    if (this.rate instanceof Variable) return this.rate;
    const rate = asTensor(this.rate(cast(this.iterations, "float32")));
    return rate.rank === 0
      ? rate
      : invalid(`A schedule must give a scalar, but gave ${describe(rate)}.`);
  }
}

/** Everything is checked before anything is updated, so that a refused step changes nothing. */
function checkPairs(gradients: Iterable<readonly [Variable, TensorLike]>): Pair[] {
  const pairs = Array.from(gradients, (pair): Pair => {
    checkVariable(pair?.[0]);
    const [weight, given] = pair;
    // A snapshot, in case the gradient is itself one of the variables.
    const gradient = asTensor(given, weight.dtype).share();
    if (gradient.spec.key === weight.spec.key) return [weight, gradient];
    return invalid(
      `"${weight.name}" is ${describe(weight)}, but its gradient is ${describe(gradient)}.`,
    );
  });
  if (pairs.length === 0)
    invalid("applyGradients needs pairs of a variable and its gradient, but got none.");
  if (new Map(pairs).size < pairs.length)
    invalid("applyGradients got two gradients for one variable. Add them first.");
  return pairs;
}
