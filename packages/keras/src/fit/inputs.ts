import { type DType, expandDims, type FreeAxes, type Tensor, type Variable } from "@tfn/core";
import { invalid, isPlainObject } from "@tfn/core/internal";
import { chooseSignature, missingInput, type TensorInfo } from "@tfn/models/internal";
import type { Writer } from "../layers/differences.ts";
import { freeAxesOf } from "../layers/symbolic-tensor.ts";
import { type Columns, castColumns, columnsOf } from "./batches.ts";
import { asLayers } from "./setup.ts";
import type { Model } from "./types.ts";

/** A model follows the Keras that wrote its file, and any other follows Keras 3. */
export const writerOf = (model: Model): Writer => asLayers(model)?.writer ?? "keras3";

/** What stateful layers carry from batch to batch. */
export const statesOf = (model: Model): Variable[] =>
  asLayers(model)
    ?.family()
    .flatMap(({ states }) => states) ?? [];

/** In values that are given by name, replaces layers' names by those that the signature lists. */
export function withListedNames(model: Model, side: "inputs" | "outputs", given: unknown): unknown {
  const layers = asLayers(model);
  if (!layers || !isPlainObject(given)) return given;
  const renamed = new Map<string, unknown>();
  for (const [name, value] of Object.entries(given)) {
    const listed = layers.portName(side, name);
    if (renamed.has(listed))
      invalid(`"${listed}" is given twice, by its key and by its layer's name.`);
    renamed.set(listed, value);
  }
  return Object.fromEntries(renamed);
}

/** A model's inputs, for one signature. The required ones come first. */
export class Inputs {
  readonly signature: string;
  readonly names: readonly string[];
  private readonly model: Model;
  private readonly infos: readonly TensorInfo[];
  private readonly dtypes: readonly DType[];

  constructor(model: Model, signature: string | undefined) {
    this.model = model;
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

  /** For each input. */
  get freeAxes(): FreeAxes[] {
    return this.infos.map(freeAxesOf);
  }

  has(name: string): boolean {
    return this.names.includes(asLayers(this.model)?.portName("inputs", name) ?? name);
  }

  columnsOf(x: unknown): Columns {
    const { names, infos, dtypes } = this;
    const required = infos.filter(({ optional }) => !optional).length;
    const columns = columnsOf(
      "x",
      withListedNames(this.model, "inputs", x),
      isPlainObject(x) ? names : names.slice(0, required || 1),
      dtypes,
    );
    const missing = columns.slice(0, required).indexOf(undefined);
    return missing < 0 ? columns : missingInput(names[missing], infos[missing]);
  }

  /** Use inside `tidy`. */
  byName(columns: Columns): Record<string, Tensor> {
    // As in Keras, a column of single values fits an input of shape [1].
    const isColumn = (x: Tensor, at: number): boolean =>
      x.rank === 1 && this.infos[at].shape?.length === 2 && this.infos[at].shape[1] === 1;
    const typed = castColumns(columns, this.dtypes).map((x, at) =>
      x && isColumn(x, at) ? expandDims(x, 1) : x,
    );
    return Object.fromEntries(
      typed.flatMap((column, at) => (column ? [[this.names[at], column]] : [])),
    );
  }
}
