/** What a kind of layer declares, and what its computation is given. */
import type { Shape, Tensor } from "@tfn/core";
import type { Work } from "@tfn/core/internal";
import type { Adapter } from "./adapting.ts";
import type { Cell } from "./cell.ts";
import type { Writer } from "./differences.ts";
import type { Layer } from "./layer.ts";
import type { Schema } from "./options.ts";
import type { Regularizer } from "./regularizers.ts";
import type { CallArgs, SymbolicTensor } from "./symbolic-tensor.ts";

/** The values of a metric that Keras 2's `add_metric` put in a model. Keras reports their mean. */
export interface AddedMetric {
  readonly name: string;
  readonly value: Tensor;
}

/** What a layer takes beside its inputs. */
export interface CallOptions<Value = Tensor> {
  /** Turns dropout and batch statistics on. Layers called inside this one inherit it. */
  readonly training?: boolean | undefined;
  /** Replaces the masks that the inputs carry. */
  readonly mask?: Value | readonly (Value | null)[] | null | undefined;
  /** Receives the activity penalties and the layers' added losses, which then belong to the caller. */
  readonly losses?: Tensor[] | undefined;
  /** Receives a model's added metrics, which then belong to the caller. */
  readonly metrics?: AddedMetric[] | undefined;
  /** @internal A Keras 3 file's `training`, which counts only if no enclosing call gives one. */
  readonly trainingByDefault?: boolean | undefined;
  /** @internal A Keras 3 layer uses a mask that is given by position, but does not pass it on. */
  readonly isMaskPositional?: boolean | undefined;
  /** A layer's own arguments, such as `initialState` or `useCausalMask`. */
  readonly [argument: string]: unknown;
}

/** What a layer's computation is given beside its inputs. */
export interface CallContext {
  readonly training: boolean;
  /** One for each input. */
  readonly masks: readonly (Tensor | undefined)[];
  /** The layer's own arguments, from `CallOptions`. */
  readonly args: CallArgs;
  /** Adds the sum of its elements to the loss that `fit` lowers and `evaluate` reports. */
  readonly addLoss: (loss: Tensor) => void;
}

/** A layer's computation. It runs inside `tidy`, and may return an input. */
export interface Forward {
  (inputs: Tensor[], context: CallContext): Tensor | Tensor[];
  /** Present on a layer that `rnn` can loop over. */
  readonly cell?: Cell;
  /** @internal Present on a model: the same computation, layer by layer. */
  inSteps?(inputs: Tensor[], context: CallContext): Work<Tensor[]>;
}

/** The config keys and call arguments, in camelCase, that a file may hold beside the honoured ones. */
export interface Tolerated {
  /** These change no result, whatever their values. */
  readonly harmless?: readonly string[];
  /** These are refused unless they are null or have the value given here. */
  readonly assumed?: Schema;
}

/** How a kind of layer stands in files, where that is more than its options in snake_case. */
export interface FileForm<Config> extends Tolerated {
  /** Other class names that stand for this kind. */
  readonly aliases?: readonly string[];
  /** Turns a file's options into the layer's. What it gives is then checked. */
  read?(options: Schema, writer: Writer, className: string): Schema;
  /** Keras 3's options for the layer's present state, or why there are none. By default, its config. */
  write?(layer: Layer<Config>): Schema | string;
  /**
   * Where Keras 3 needs other layers to say one call of this one: applies them and gives the
   * outputs, or gives the reason why none will do. Undefined leaves the layer as it is.
   */
  rewrite?(
    layer: Layer<Config>,
    inputs: readonly SymbolicTensor[],
    args: CallArgs,
  ): readonly SymbolicTensor[] | string | undefined;
}

export interface Behavior<Config> {
  /**
   * The parameters of Python's `call`, in camelCase and in Keras 3's order. By default
   * `inputs, training, mask`. Every layer takes the last two by name.
   */
  readonly parameters?: readonly string[];
  readonly file?: FileForm<Config>;
  /** Makes the weights, once, and returns the computation. A size that may vary is -1. */
  build(layer: Layer<Config>, inputShapes: readonly Shape[]): Forward;
  /** The first input's mask passes to the first output. */
  readonly keepsMask?: boolean;
  /** As in Keras 3, the layers that read its inputs after it in a model find no masks on them. */
  readonly consumesMasks?: boolean;
  /** Inputs are cast to the layer's dtype: all numbers, unless said otherwise. */
  readonly casts?: "floats" | "nothing";
  /** The least and the greatest rank of the first input. */
  readonly ranks?: readonly [number, number];
  /** How Keras passes several inputs: as one list, as arguments, or mixed with plain values. */
  readonly inputs?: "list" | "arguments" | "operands";
  /** It adds its input to the model's losses or metrics. */
  readonly adds?: "loss" | "metric";
  /** Whether the data decide the shapes that it gives, so that it runs before a compiled step. */
  runsEagerly?(config: Config): boolean;
  /** What `adapt` or `enableLora` replaces, if that is no variable, and so is compiled in. */
  learned?(config: Config): object | null;
  /** Sets the layer's statistics or vocabulary from sample data. */
  adapt?(layer: Layer<Config>): Adapter;
  /** Its vocabulary. */
  tokens?(config: Config, withSpecial: boolean): readonly unknown[];
  /** Checks that the layer can have LoRA, and gives what adds it. */
  lora?(layer: Layer<Config>, rank: number, alpha: number | null): () => void;
}

export interface LayerKind<Config = Schema> extends Behavior<Config> {
  /** Keras's name for the class. */
  readonly className: string;
  /** Where Keras keeps the class. Absent for a custom layer. */
  readonly module?: string;
}

export interface CommonOptions {
  readonly name?: string | undefined;
  readonly trainable?: boolean | undefined;
  /** Of the weights and the computation. */
  readonly dtype?: "float32" | "float64" | undefined;
  readonly activityRegularizer?: Regularizer | null | undefined;
  /** Lets the first layer of a sequential model stand in for `input`. Without the batch's size. */
  readonly inputShape?: readonly (number | null)[] | undefined;
}
