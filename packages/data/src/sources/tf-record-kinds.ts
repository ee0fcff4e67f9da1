interface Values {
  float: number;
  int: number;
  bigint: bigint;
  string: string;
  bytes: Uint8Array;
}

/** What a feature of a tf.Example holds: one value, or with "[]" a list. "bigint" is for integers beyond 2^53. */
export type FeatureKind = keyof Values | `${keyof Values}[]`;

/** A tf.Example with such features. */
export type Example<Features> = {
  -readonly [Name in keyof Features]: Features[Name] extends `${infer Kind extends keyof Values}[]`
    ? Values[Kind][]
    : Values[Features[Name] & keyof Values];
};
