/** The files that a save replaces together. A folder may hold a save of each layout. */
export interface Layout {
  /** Part of its commits' names. */
  readonly id: string;
  /** The file by which a model is recognised. */
  readonly main: string;
  readonly files: readonly string[];
}

/** A SavedModel, or without the main file, a checkpoint. */
export const TENSORFLOW: Layout = {
  id: "tf",
  main: "saved_model.pb",
  files: ["saved_model.pb", "variables/variables.index", "variables/variables.data-00000-of-00001"],
};

export const TFJS: Layout = {
  id: "tfjs",
  main: "model.json",
  files: ["model.json", "weights.bin"],
};

export const LAYOUTS: readonly Layout[] = [TENSORFLOW, TFJS];
