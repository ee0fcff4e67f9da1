/** A file of Keras weights, in either layout, whole or in shards. */
import { invalid, unsupported } from "@tfn/core/internal";
import { type ModelFile, parsing, parsingJson } from "@tfn/models/internal";
import type { Hdf5 } from "../hdf5/file.ts";
import { readHdf5 } from "../hdf5/index.ts";
import type { LayersModel } from "../model/model.ts";
import type { Assignment } from "./assignment.ts";
import { type Datasets, matchByPath, plainPath } from "./weights.ts";
import { legacyRootOf, matchInOrder } from "./weights-in-order.ts";

/** What a .keras file calls its weights: the whole, or the list of their shards. */
export const KERAS_WEIGHTS = ["model.weights.h5", "model.weights.json"];

async function shardsOf(file: ModelFile): Promise<ModelFile[]> {
  const { source, name } = file;
  if (!name.endsWith(".json")) return [file];
  const { weight_map: shards } = Object(parsingJson(file));
  const names = parsing(source.locate(name), "JSON file", () =>
    Object.values(shards ?? invalid("it holds no weights, and lists no shards of them.")).flat(),
  );
  return Promise.all(Array.from(new Set(names), (shard) => source.open(String(shard))));
}

export class WeightsFile {
  readonly location: string;
  /** Of every shard, by their plain paths. */
  readonly datasets: Datasets;
  private readonly main: Hdf5;

  private constructor(location: string, parts: readonly Hdf5[]) {
    const entries = parts.flatMap(({ datasets }) => [...datasets]);
    this.location = location;
    this.datasets = new Map(entries.map(([path, array]) => [plainPath(path), array]));
    this.main = parts[0];
  }

  static async read(file: ModelFile): Promise<WeightsFile> {
    const parts = await Promise.all((await shardsOf(file)).map(readHdf5));
    return new WeightsFile(file.source.locate(file.name), parts);
  }

  /** Whether Keras wrote it. Others use HDF5 too. */
  get isFromKeras(): boolean {
    const hasVariables = [...this.datasets.keys()].some((path) => /(^|\/)vars\//.test(path));
    return hasVariables || legacyRootOf(this.main) !== undefined;
  }

  attribute(name: string): string | undefined {
    return this.main.attributes.get("")?.get(name)?.[0];
  }

  match(model: LayersModel, to: Assignment): void {
    this.reading(() => {
      const root = legacyRootOf(this.main);
      if (root !== undefined) return matchInOrder(model, this.main, root, to);
      if (to.matching.byName) {
        unsupported(
          "it stores its layers by position, so byName cannot apply. Use skipMismatch, or a legacy .h5 file.",
        );
      }
      matchByPath(model, this.datasets, to);
    });
  }

  /** Blames this file for what goes wrong in `body`. */
  reading<T>(body: () => T): T {
    return parsing(this.location, "HDF5 file", body);
  }
}
