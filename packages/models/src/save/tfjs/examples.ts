import { type Shape, type Tensor, TfnError } from "@tfn/core";
import { applyOp, type Graph, trace, type ValueId } from "@tfn/core/internal";

/** Large enough for a network that shrinks its images, and short enough to unroll a loop over. */
const [IMAGE_SIDE, LENGTH] = [256, 32];
const IMAGE_RANK = 4;

/**
 * The shapes of a graph's values for made-up sizes, as far as they can be found. They tell what
 * is the same for any size: ranks, and numbers of channels.
 */
export function exampleShapes(graph: Graph): Map<ValueId, Shape> {
  const inputs = graph.inputs.map(({ dtype, shape }) => {
    const free = shape?.length === IMAGE_RANK ? IMAGE_SIDE : LENGTH;
    return {
      dtype,
      shape: shape?.map((size, axis) => (size >= 0 ? size : axis ? free : 2)) ?? null,
    };
  });
  const shapes = new Map<ValueId, Shape>();
  trace(inputs, (parameters) => {
    const values: Tensor[] = [...parameters];
    for (const { op, attrs, inputs: ids, outputs } of graph.nodes) {
      if (!ids.every((id) => values[id])) continue;
      try {
        const results = applyOp(
          op,
          ids.map((id) => values[id]),
          attrs,
        );
        for (const [port, id] of outputs.entries()) values[id] = results[port];
      } catch (error) {
        if (!(error instanceof TfnError)) throw error;
      }
    }
    values.forEach(({ spec }, id) => void (spec.ranked && shapes.set(id, spec.shape)));
    return [];
  }).dispose();
  return shapes;
}
