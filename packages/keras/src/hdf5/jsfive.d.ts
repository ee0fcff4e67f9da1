/** The part of jsfive that plain.ts uses. The package has no types of its own. */
declare module "jsfive" {
  export class Group {
    readonly keys: string[];
    readonly attrs: Record<string, unknown>;
    get(name: string): Group | Dataset | null;
  }

  export class Dataset {
    readonly shape: number[];
    /** In NumPy's notation, for numbers. */
    readonly dtype: unknown;
    readonly value: number[];
  }

  export class File extends Group {
    constructor(buffer: ArrayBufferLike);
  }
}
