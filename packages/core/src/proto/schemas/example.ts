/** From example.proto and feature.proto. */
export const EXAMPLE = {
  /** A SequenceExample's context has the number of an Example's features. */
  Example: { features: [1, "Features"], featureLists: [2, "FeatureLists"] },
  Features: { feature: [1, "Feature", "map"] },
  FeatureLists: { featureList: [1, "FeatureList", "map"] },
  FeatureList: { feature: [1, "Feature", "repeated"] },
  Feature: {
    bytesList: [1, "ValueList"],
    floatList: [2, "ValueList"],
    int64List: [3, "ValueList"],
  },
  /** The three kinds differ only in how they encode a value. */
  ValueList: { value: [1, "bytes", "repeated"] },
} as const;
