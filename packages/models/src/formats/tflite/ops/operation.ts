/** One op of a file, as its translation sees it. */

import type { DType, Shape } from "@tfn/core";
import {
  dequantize,
  type Graph,
  invalid,
  type LevelType,
  type Quantization,
  quantize,
  unsupported,
} from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import type { OperatorDef, Options, Subgraph } from "../file/file.ts";
import type { OptionsName } from "../file/options.ts";
import type { Scaling, TensorDef } from "../file/tensors.ts";
import type { Accumulator } from "./accumulators.ts";
import type { Writer } from "./writer.ts";

/** A result in float32 is quantised if the file's tensor is. Any other must have its dtype. */
export type Translation = (operation: Operation) => Value | readonly Value[];
export type Translations = Readonly<Record<string, Translation>>;

/** What a subgraph is to the loop that runs it. */
export interface Role {
  readonly isCondition?: boolean;
  /** The carried tensors that are passed as lists. */
  readonly lists?: readonly Accumulator[];
}

/** What a translation may ask of the file that it is in. */
export interface FileScope {
  subgraphAt(index: number): Subgraph;
  functionOf(subgraph: Subgraph, role?: Role): Graph;
  functionNamed(name: string): Graph;
  /** The dtype of the variable that a VAR_HANDLE names. */
  variableType(handle: OperatorDef): DType;
  stateName(state: TensorDef): string;
}

/** What a translation may ask of the subgraph that it is in. */
export interface Scope {
  readonly file: FileScope;
  readonly to: Writer;
  /** As the file stores it: a quantised tensor's integers. */
  valueOf(tensor: TensorDef): Value;
  /** The narrow constant that a tensor is widened from, or else the tensor itself. */
  originOf(tensor: TensorDef): TensorDef;
  /** Gives new contents to a recurrent op's state. */
  assign(state: TensorDef, value: Value): void;
}

/** For a tensor that has `innerAxes` behind that of its scales. */
const along = ({ scales, zeroPoints }: Scaling, innerAxes: number): Quantization => ({
  scales,
  zeroPoints,
  innerAxes,
});

const quantizationOf = ({ scaling, shape }: TensorDef): Quantization | undefined =>
  scaling && along(scaling, Math.max(0, shape.length - 1 - scaling.axis));

/** The numbers that `stored` stands for, if it is laid out and scaled as `tensor` is. */
export function widen(to: Writer, stored: Value, tensor: TensorDef): Value {
  const quantization = quantizationOf(tensor);
  return quantization ? dequantize(to, stored, quantization) : stored;
}

/** `value` as `tensor` stores it. */
export function narrow(to: Writer, value: Value, tensor: TensorDef): Value {
  const quantization = quantizationOf(tensor);
  if (!quantization || value.dtype !== "float32") return value;
  return quantize(to, value, tensor.dtype as LevelType, quantization);
}

/** A new layout for weights. */
export interface Layout {
  move(stored: Value): Value;
  /** How many axes then follow the one that was `axis`. */
  innerAxes(axis: number): number;
}

const ACTIVATIONS: readonly ((to: Writer, x: Value) => Value)[] = [
  (_, x) => x,
  (to, x) => to.one("Relu", [x]),
  (to, x) => to.clip(x, -1, 1),
  (to, x) => to.one("Relu6", [x]),
  (to, x) => to.one("Tanh", [x]),
];

/** Applies an op's fused activation, which the file gives by a code. */
export const activate = (to: Writer, x: Value, code: number): Value =>
  (ACTIVATIONS[code] ?? unsupported(`the fused activation ${code}`))(to, x);

export class Operation {
  readonly def: OperatorDef;
  readonly scope: Scope;
  readonly to: Writer;

  constructor(def: OperatorDef, scope: Scope) {
    this.def = def;
    this.scope = scope;
    this.to = scope.to;
  }

  get ports(): number[] {
    return [...this.def.inputs.keys()];
  }

  options<Name extends OptionsName>(name: Name): Options<Name> {
    return this.def.options(name);
  }

  has(port: number): boolean {
    return this.def.inputs[port] !== undefined;
  }

  input(port: number): TensorDef {
    return this.def.inputs[port] ?? invalid(`input ${port} is missing.`);
  }

  output(port = 0): TensorDef {
    return this.def.outputs[port] ?? invalid(`output ${port} is missing.`);
  }

  /** The declared shape of an input that must have this rank. */
  shapeOf(port: number, rank: number): Shape {
    const { shape } = this.input(port);
    return shape.length === rank ? shape : invalid(`input ${port} must have ${rank} axes.`);
  }

  /** An input as it is stored, for an op that only moves it. */
  stored(port: number): Value {
    return this.scope.valueOf(this.input(port));
  }

  /** The numbers that an input stands for. */
  real(port: number): Value {
    return widen(this.to, this.stored(port), this.input(port));
  }

  /** An input with one element, which TFLite takes in any rank. */
  scalar(port: number): Value {
    return this.to.reshape(this.stored(port), []);
  }

  /** An input of sizes or indices, which TFLite takes in more widths than TensorFlow does. */
  indices(port: number): Value {
    const value = this.stored(port);
    return value.dtype === "int64" ? value : this.to.cast(value, "int32");
  }

  /** A product's weights in float32. They are moved first, while they are narrow. */
  weights(port: number, layout?: Layout, dataPort = 0): Value {
    const { scaling, shape } = this.scope.originOf(this.input(port));
    const stored = this.narrowWeights(port, dataPort);
    const isByChannel = scaling !== undefined && scaling.scales.length > 1;
    const innerAxes = isByChannel
      ? (layout?.innerAxes(scaling.axis) ?? shape.length - 1 - scaling.axis)
      : 0;
    return this.widenWeights(
      layout?.move(stored) ?? stored,
      scaling && along(scaling, innerAxes),
      port,
      dataPort,
    );
  }

  /** The same for several matrices, one below the other. */
  stackedWeights(ports: readonly number[]): Value {
    const origins = ports.map((port) => this.scope.originOf(this.input(port)));
    const [{ dtype, scaling, shape }] = origins;
    if (origins.some((each) => each.dtype !== dtype || !each.constant || each.scaling?.axis))
      return this.to.concat(
        ports.map((port) => this.weights(port)),
        0,
      );
    const byRow = (key: "scales" | "zeroPoints"): number[] =>
      origins.flatMap(({ scaling, shape: [length] }) =>
        Array.from({ length }, (_, row) => scaling?.[key][row] ?? scaling?.[key][0] ?? 0),
      );
    const quantization = scaling && {
      scales: byRow("scales"),
      zeroPoints: byRow("zeroPoints"),
      innerAxes: shape.length - 1,
    };
    const stored = this.to.concat(
      ports.map((port) => this.narrowWeights(port, 0)),
      0,
    );
    return this.widenWeights(stored, quantization, ports[0], 0);
  }

  /** The same with its axes in another order. */
  transposedWeights(port: number, order: readonly number[], dataPort = 0): Value {
    const layout: Layout = {
      move: (stored) => this.to.transpose(stored, order),
      innerAxes: (axis) => order.length - 1 - order.indexOf(axis),
    };
    return this.weights(port, layout, dataPort);
  }

  /** A product's bias in float32. An integer one has the scale of the sums, whatever its tensor says. */
  bias(port: number, weightsPort = 1, dataPort = 0): Value {
    const { to } = this;
    const [data, weights] = [dataPort, weightsPort].map((each) => this.input(each).scaling);
    const stored = this.stored(port);
    if (!data || !weights || stored.dtype === "float32") return this.real(port);
    const scales = weights.scales.map((scale) => scale * data.scales[0]);
    const levels = to.numbersOf(stored);
    if (!levels) return dequantize(to, stored, { scales });
    return to.numbers(levels.map((level, index) => level * (scales[index] ?? scales[0])));
  }

  /** Whether integer weights meet float data, which TFLite rounds as it comes. */
  private isDynamicRange(port: number, dataPort: number): boolean {
    return this.input(port).scaling !== undefined && this.input(dataPort).dtype === "float32";
  }

  private narrowWeights(port: number, dataPort: number): Value {
    const origin = this.scope.originOf(this.input(port));
    const stored = this.scope.valueOf(origin);
    // The first converters wrote the signed weights of such an op as uint8.
    const isSigned = this.isDynamicRange(port, dataPort) && origin.scaling?.zeroPoints[0] === 0;
    return isSigned && stored.dtype === "uint8"
      ? this.to.one("Bitcast", [stored], { type: "int8" })
      : stored;
  }

  private widenWeights(
    stored: Value,
    quantization: Quantization | undefined,
    port: number,
    dataPort: number,
  ): Value {
    if (!quantization)
      return stored.dtype === this.input(port).dtype ? stored : dequantize(this.to, stored);
    const quantizesActivations = this.isDynamicRange(port, dataPort);
    return dequantize(this.to, stored, { ...quantization, quantizesActivations });
  }
}
