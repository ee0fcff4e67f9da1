/** The part of jsfive that plain.ts uses. The package has no types of its own. */
declare module "jsfive" {
  /** An object's header. */
  export interface DataObjects {
    readonly msgs: readonly ReadonlyMap<"type" | "flags" | "offset_to_message", number>[];
  }

  export class Group {
    readonly keys: string[];
    readonly attrs: Record<string, unknown>;
    readonly _dataobjects: DataObjects;
    get(name: string): Group | Dataset | null;
  }

  export class Dataset {
    readonly shape: number[];
    /** In NumPy's notation, for numbers. */
    readonly dtype: unknown;
    readonly _dataobjects: DataObjects;
  }

  export class File extends Group {
    constructor(buffer: ArrayBufferLike);
  }
}
