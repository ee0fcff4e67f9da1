/** From event.proto, summary.proto and histogram.proto. */
export const EVENT = {
  Event: {
    wallTime: [1, "double"],
    step: [2, "int"],
    fileVersion: [3, "string"],
    summary: [5, "Summary"],
  },
  Summary: { value: [1, "SummaryValue", "repeated"] },
  SummaryValue: { tag: [1, "string"], simpleValue: [2, "float"], histo: [5, "HistogramProto"] },
  HistogramProto: {
    min: [1, "double"],
    max: [2, "double"],
    num: [3, "double"],
    sum: [4, "double"],
    sumSquares: [5, "double"],
    bucketLimit: [6, "double", "repeated"],
    bucket: [7, "double", "repeated"],
  },
} as const;
