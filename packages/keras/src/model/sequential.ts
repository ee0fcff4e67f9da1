import type { Shape, Tensor } from "@tfn/core";
import { checkOptions, invalid, type Work } from "@tfn/core/internal";
import { disposedModel } from "@tfn/models/internal";
import { input } from "../layers/input.ts";
import type { CallOptions, Forward } from "../layers/kind.ts";
import { Layer } from "../layers/layer.ts";
import { connect } from "../layers/network.ts";
import { SymbolicTensor, type Typed } from "../layers/symbolic-tensor.ts";
import { LayersModel, modelKind } from "./model.ts";

/** Layers in a row. */
export class Sequential extends LayersModel {
  private readonly row: Layer[] = [];

  /** Appends a layer or, first of all, an input. */
  add(item: Layer | SymbolicTensor): this {
    if (this.isDisposed) throw disposedModel();
    if (item instanceof SymbolicTensor) {
      if (this.wiring || this.row.length > 0)
        invalid("An input must come first in a sequential model.");
      this.start(item);
      return this;
    }
    if (!(item instanceof Layer)) invalid("A sequential model is made of layers from tfn.layers.");
    if (!this.wiring && this.row.length === 0) {
      const { inputShape } = item.common;
      const [inner] = (item instanceof LayersModel && item.wiring?.inputs) || [];
      const shape = inputShape ?? inner?.shape.slice(1);
      if (shape) this.start(input({ shape, dtype: inner?.dtype, name: `${item.name}_input` }));
    }
    if (this.wiring) this.extend(item);
    this.row.push(item);
    this.addMember(item);
    return this;
  }

  /** @internal Wires the layers so far to their input. */
  start(symbol: SymbolicTensor): void {
    this.wiring = connect([symbol], [symbol]);
    try {
      for (const layer of this.row) this.extend(layer);
    } catch (error) {
      this.wiring = undefined;
      throw error;
    }
  }

  /** @internal */
  override invokeInSteps(given: readonly Tensor[], options?: CallOptions): Work<Tensor[]> {
    this.startLike(given[0]);
    return super.invokeInSteps(given, options);
  }

  /** @internal */
  override outputTypes(given: readonly SymbolicTensor[]): Typed[] {
    this.startLike(given[0]);
    return super.outputTypes(given);
  }

  /** @internal */
  override buildForward(shapes: readonly Shape[]): Forward {
    this.startLike({ dtype: "float32", shape: shapes[0] });
    return super.buildForward(shapes);
  }

  private startLike(first: Typed | undefined): void {
    if (!this.wiring && first?.shape)
      this.start(input({ dtype: first.dtype, shape: first.shape.slice(1) }));
  }

  private extend(layer: Layer): void {
    const { inputs, outputs, nodes, layers } = this.network;
    if (layers.some((other) => other.name === layer.name && other !== layer)) {
      invalid(`Two layers are named "${layer.name}". Names must be unique within a model.`);
    }
    const results = [layer.apply(outputs)].flat();
    const listed = layers.includes(layer) ? layers : [...layers, layer];
    this.wiring = { inputs, outputs: results, nodes: [...nodes, results[0].node], layers: listed };
    this.forgetRunner();
  }
}

type Row = readonly (Layer | SymbolicTensor)[];

interface SequentialOptions {
  readonly layers?: Row | undefined;
  readonly name?: string | undefined;
}

/**
 * Makes a model of layers in a row, and owns them. The first item may be an input.
 *
 * @example
 * using model = tfn.sequential([tfn.input({ shape: [4] }), tfn.layers.dense({ units: 2 })]);
 */
export function sequential(given: Row | SequentialOptions = [], ...none: []): Sequential {
  if (none.some((given) => given !== undefined))
    invalid("sequential takes one argument. To name a model, pass { layers, name }.");
  const options = (Array.isArray(given) ? { layers: given } : given) as SequentialOptions;
  const { layers = [], name } = checkOptions("sequential", options, { layers: true, name: true });
  const made = new Sequential(modelKind("Sequential", "keras"), name);
  try {
    for (const item of layers) made.add(item);
  } catch (error) {
    made.dispose();
    throw error;
  }
  return made;
}
