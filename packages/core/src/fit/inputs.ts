import type { DType } from "../dtype.ts";
import type { LayersModel } from "../layers/model.ts";
import { chooseSignature, missingInput } from "../model/inputs.ts";
import type { Model, TensorInfo } from "../model/model.ts";
import { isPlainObject } from "../nesting.ts";
import type { Tensor } from "../tensor.ts";
import { type Columns, castColumns, columnsOf } from "./batches.ts";

export const asLayers = (model: Model): LayersModel | undefined =>
  "layers" in model ? (model as LayersModel) : undefined;

/** Layers that work on text give shapes that depend on the data. */
export const needsEagerSteps = (model: Model): boolean =>
  asLayers(model)
    ?.family()
    .some(({ kind }) => kind.runsEagerly) ?? false;

/** A model's inputs, for one signature. The required ones come first. */
export class Inputs {
  readonly signature: string;
  readonly names: readonly string[];
  private readonly infos: readonly TensorInfo[];
  private readonly dtypes: readonly DType[];

  constructor(model: Model, signature: string | undefined) {
    this.signature = chooseSignature(model.signatures, signature);
    const all = Object.entries(model.signatures[this.signature].inputs).sort(
      ([, a], [, b]) => Number(a.optional ?? false) - Number(b.optional ?? false),
    );
    this.names = all.map(([name]) => name);
    this.infos = all.map(([, info]) => info);
    this.dtypes = this.infos.map(({ dtype }) => dtype);
  }

  /** The size of batch that the model insists on, if any. */
  get fixedBatch(): number | undefined {
    return this.infos.map(({ shape }) => shape?.[0] ?? -1).find((size) => size > 0);
  }

  columnsOf(x: unknown): Columns {
    const { names, infos, dtypes } = this;
    const required = infos.filter(({ optional }) => !optional).length;
    const columns = columnsOf(
      "x",
      x,
      isPlainObject(x) ? names : names.slice(0, required || 1),
      dtypes,
    );
    const missing = columns.slice(0, required).indexOf(undefined);
    return missing < 0 ? columns : missingInput(names[missing], infos[missing]);
  }

  /** Use inside `tidy`. */
  byName(columns: Columns): Record<string, Tensor> {
    const typed = castColumns(columns, this.dtypes);
    return Object.fromEntries(
      typed.flatMap((column, at) => (column ? [[this.names[at], column]] : [])),
    );
  }
}
