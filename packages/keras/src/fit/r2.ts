/** The coefficient of determination. */
import {
  cast,
  mul,
  reshape,
  square,
  squaredDifference,
  stack,
  sub,
  sum,
  type Tensor,
} from "@tfn/core";
import { refuseName } from "@tfn/core/internal";
import { fitLabels } from "../train/labels.ts";
import { asFloat, type Formula, ratio, weightsFor } from "./formula.ts";

const AGGREGATIONS = ["uniform_average", "variance_weighted_average"];
const PARTS = 4;

/** With no `aggregation`, it gives each column's score. */
export function r2Score(aggregation: string | null): Formula {
  if (aggregation !== null && !AGGREGATIONS.includes(aggregation))
    refuseName("classAggregation", aggregation, AGGREGATIONS);
  return {
    // The variance of labels far from 0 is a small difference of large sums. So they are taken in
    // float64, and handed over as two float32 parts.
    measure({ y: labels, p: predictions, weights }) {
      const columns = predictions.rank > 1 ? predictions.shape[predictions.rank - 1] : 1;
      const wide = (x: Tensor): Tensor => reshape(cast(x, "float64"), [-1, columns]);
      const [y, p] = [fitLabels(labels, predictions.shape, predictions), predictions].map(wide);
      const shares = wide(weightsFor(asFloat(predictions), weights));
      const terms = [shares, ...[y, square(y), squaredDifference(y, p)].map((x) => mul(x, shares))];
      const sums = stack(terms.map((term) => sum(term, 0)));
      const high = asFloat(sums);
      return stack([high, asFloat(sub(sums, cast(high, "float64")))]);
    },
    result(sums) {
      const columns = sums.length / (2 * PARTS);
      const each = Array.from({ length: columns }, (_, column) => {
        const [count, total, squares, error] = Array.from(
          { length: PARTS },
          (_, part) => sums[part * columns + column] + sums[(PARTS + part) * columns + column],
        );
        const spread = squares - total * ratio(total, count);
        return { spread, score: spread > 0 ? 1 - error / spread : 0 * error };
      });
      if (aggregation === null) return each.map(({ score }) => score);
      const weights = each.map(({ spread }) => (aggregation === "uniform_average" ? 1 : spread));
      const weighted = each.reduce((total, { score }, at) => total + score * weights[at], 0);
      return ratio(
        weighted,
        weights.reduce((a, b) => a + b),
      );
    },
  };
}
