/** The part of jsfive that hdf5.ts uses. The package has no types of its own. */
declare module "jsfive" {
  /** Not public, but the only way to a dataset's bytes without one JavaScript number for each. */
  interface ObjectHeader {
    readonly offset: number;
    find_msg_type(type: number): Map<string, number>[];
    _get_data_message_properties(
      offset: number,
    ): [version: number, rank: number, layout: number, properties: number];
  }

  export class Group {
    readonly keys: string[];
    readonly attrs: Record<string, unknown>;
    readonly _dataobjects: ObjectHeader;
    get(name: string): Group | Dataset | null;
  }

  export class Dataset {
    readonly shape: number[];
    /** In NumPy's notation, for numbers. */
    readonly dtype: unknown;
    readonly value: number[];
    readonly _dataobjects: ObjectHeader;
  }

  export class File extends Group {
    constructor(buffer: ArrayBufferLike);
  }
}
