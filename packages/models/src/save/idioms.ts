/** Respells ops that TFLite's converter or TensorFlow's optimiser would fail on. */
import { type Graph, hostTensor, type Node, type Work } from "@tfn/core/internal";
import { copyingGraph } from "../formats/tensorflow/copy-graph.ts";
import type { Emitter, Value } from "../formats/tensorflow/emitter.ts";

/** SplitV's sizes are int64 by default, and the converter takes only int32. */
function splitByInt32(to: Emitter, [x, sizes, axis]: readonly Value[], { attrs }: Node): Value[] {
  return to.emit("SplitV", [x, to.one("Cast", [sizes], { DstT: "int32" }), axis], attrs);
}

/** The converter sees which sizes are fixed through slices of a shape, but not through Unpack. */
function sliceSize(to: Emitter, shape: Value, axis: number): Value {
  const bounds = [axis, axis + 1, 1].map((n) => to.constant(hostTensor([n], [1], "int32")));
  return to.one("StridedSlice", [shape, ...bounds], { shrink_axis_mask: 1 });
}

/**
 * TensorFlow fuses a sum into the convolution before it. If the other term is a Pad's, oneDNN takes that for
 * the padding of the convolution's input, and aborts the process. It passes over PadV2.
 */
function padWithZeros(to: Emitter, inputs: readonly Value[]): Value[] {
  return to.emit("PadV2", [...inputs, to.constant(hostTensor(0, [], "float32"))]);
}

export function inPythonsIdioms(graph: Graph): Work<Graph> {
  const shapes = new Set(graph.nodes.flatMap(({ op, outputs }) => (op === "Shape" ? outputs : [])));
  const listLengths = new Set(
    graph.nodes.flatMap(({ op, inputs }) => (op === "TensorListReserve" ? inputs[1] : [])),
  );
  const terms = new Set(
    graph.nodes.flatMap(({ op, inputs }) => (/^Add(V2|N)?$/.test(op) ? inputs : [])),
  );
  return copyingGraph(graph, (to, node, inputs) => {
    const { op, attrs } = node;
    if (op === "SplitV" && attrs.Tlen === "int64") return splitByInt32(to, inputs, node);
    if (op === "Pad" && attrs.T === "float32" && terms.has(node.outputs[0]))
      return padWithZeros(to, inputs);
    const results = to.add(op, inputs, attrs);
    if (op !== "Unpack" || !shapes.has(node.inputs[0])) return results;
    // It fails to stack a list whose length it knows, unless it knows the elements' shape too.
    return results.map((size, axis) =>
      listLengths.has(node.outputs[axis]) ? size : sliceSize(to, inputs[0], axis),
    );
  });
}
