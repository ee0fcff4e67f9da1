/** What promises.test.ts tries. Each takes batches, and keeps the examples apart along axis 0. */
import * as tfn from "@tfn/core";
import { opDefIfAny, op as run } from "@tfn/core/internal";
import { ELEMENTWISE_OPS } from "../../../packages/cpu/src/elementwise/formulas.ts";

export interface Subject {
  readonly name: string;
  /** The shape of one example of each input. */
  readonly shapes: readonly number[][];
  readonly apply: (...batches: tfn.Tensor[]) => tfn.Tensor | tfn.Tensor[];
  /** Where sums may overflow, or be rounded to nothing, their order decides the answer. */
  readonly takesHuge: boolean;
}

const ints = (values) => tfn.tensor(values, null, "int32");
const subject = (name, shapes, apply, takesHuge = false): Subject => ({
  name,
  shapes,
  apply,
  takesHuge,
});

/** These need other dtypes or shapes, or refuse NaN. */
const NOT_ON_FLOATS =
  /^(Logical|Bitwise|Invert|Population|Select|Check|Bias|Cast|Complex|Imag|Conj|Angle|Real$|Activation|AddN)|Shift$/;
/** Eagerly these are libtensorflow's at every size, and it is inexact at their domains' ends. */
const SPECIAL_FUNCTIONS = /^(Igamma|Betainc|Polygamma|Lgamma|Zeta|Erfinv|BesselI1)/;

const elementwise = [...ELEMENTWISE_OPS]
  .filter((op) => !NOT_ON_FLOATS.test(op) && !SPECIAL_FUNCTIONS.test(op))
  .map((op) =>
    subject(
      op,
      opDefIfAny(op).inputs.map(() => []),
      (...inputs) => run(op, inputs),
      // The floor of a quotient that is denormal is -1 in WebAssembly, and natively -0.
      op !== "FloorDiv",
    ),
  );

const casts = ["int32", "uint8", "bool"].map((dtype) =>
  subject(`Cast to ${dtype}`, [[]], (x) => tfn.cast(x, dtype), true),
);

const ALONG_AXIS =
  "Sum Mean Prod Max Min ArgMax ArgMin Cumsum Cumprod CumulativeLogsumexp EuclideanNorm".split(" ");
const lines = [[2], [3], [4], [19], [3, 17]].flatMap((shape) =>
  ALONG_AXIS.map((op) => subject(`${op} of [${shape}]`, [shape], (x) => run(op, [x, ints(1)]))),
);

const rows = [3, 19].flatMap((length) => [
  ...["Softmax", "LogSoftmax"].map((op) =>
    subject(`${op} of ${length}`, [[length]], (x) => run(op, [x])),
  ),
  ...[1, 2, length].map((k) =>
    subject(
      `the top ${k} of ${length}`,
      [[length]],
      (x) => tfn.executeOp("TopKV2", [x, ints(k)], { sorted: k !== 2 }),
      true,
    ),
  ),
]);

const WINDOW = { ksize: [1, 2, 2, 1], strides: [1, 1, 1, 1], padding: "SAME" };
const BOX = { ksize: [1, 1, 2, 2, 1], strides: [1, 1, 1, 1, 1], padding: "SAME" };

function pools(suffix, shape, attrs): Subject[] {
  const maxPool = (x) => run(`MaxPool${suffix}`, [x], attrs);
  return [
    subject(`MaxPool${suffix}`, [shape], maxPool, true),
    subject(`AvgPool${suffix}`, [shape], (x) => run(`AvgPool${suffix}`, [x], attrs)),
    subject(`AvgPool${suffix}Grad`, [shape], (dy) =>
      run(`AvgPool${suffix}Grad`, [ints(dy.shape), dy], attrs),
    ),
    ...[`MaxPool${suffix}Grad`, `MaxPool${suffix}GradGrad`].map((op) =>
      subject(op, [shape, shape], (x, dy) => run(op, [x, maxPool(x), dy], attrs)),
    ),
  ];
}

const IMAGE = [3, 4, 3];
const scaled = (op, x, other) =>
  run(op, [x, other, tfn.tensor([2, 0.5]), tfn.tensor([0, 0])], { kernel_type: "triangle" });

const images = [
  ...pools("", [3, 3, 17], WINDOW),
  ...pools("3D", [1, 3, 3, 9], BOX),
  subject("MaxPoolWithArgmax", [IMAGE], (x) => tfn.executeOp("MaxPoolWithArgmax", [x], WINDOW)),
  ...["Bilinear", "Bicubic", "Area", "NearestNeighbor"].map((kind) =>
    subject(`Resize${kind}`, [IMAGE], (x) => run(`Resize${kind}`, [x, ints([6, 2])])),
  ),
  ...["ResizeBilinearGrad", "ResizeBicubicGrad"].map((op) =>
    subject(op, [IMAGE, [6, 2, 3]], (dy, x) => run(op, [dy, x])),
  ),
  subject("ScaleAndTranslate", [IMAGE], (x) => scaled("ScaleAndTranslate", x, ints([6, 2]))),
  subject("ScaleAndTranslateGrad", [[6, 2, 3], IMAGE], (dy, x) =>
    scaled("ScaleAndTranslateGrad", dy, x),
  ),
  ...["RGBToHSV", "HSVToRGB"].map((op) => subject(op, [[3]], (x) => run(op, [x]))),
  ...["AdjustHue", "AdjustSaturation"].map((op) =>
    subject(op, [[1, 1, 3]], (x) => run(op, [x, 0.3])),
  ),
];

/** Each example's three rows of five go to its own place in the result. */
function scattering(op, apply): Subject {
  return subject(op, [[3, 5]], (x) => {
    const [count] = x.shape;
    const places = ints(Array.from({ length: 3 * count }, (_, row) => Math.floor(row / 3)));
    return apply(tfn.reshape(x, [-1, 5]), places, count);
  });
}

const scatters = [
  ...["Sum", "Prod", "Min", "Max"].map((kind) =>
    scattering(`UnsortedSegment${kind}`, (x, places, count) =>
      run(`UnsortedSegment${kind}`, [x, places, ints(count)]),
    ),
  ),
  ...["Add", "Sub", "Min", "Max"].map((kind) =>
    scattering(`TensorScatter${kind}`, (x, places, count) =>
      run(`TensorScatter${kind}`, [tfn.zeros([count, 5]), tfn.reshape(places, [-1, 1]), x]),
    ),
  ),
  ...["Sum", "Mean", "SqrtN"].map((kind) =>
    scattering(`SparseSegment${kind}`, (x, places, count) => {
      const all = ints(Array.from({ length: 3 * count }, (_, row) => row));
      return run(`SparseSegment${kind}WithNumSegments`, [x, all, places, ints(count)]);
    }),
  ),
];

const { add, sub, mul, div, exp, relu, sigmoid, sqrt, square, maximum, minimum } = tfn;
const over = (op, x) => run(op, [x, ints(-1)], { keep_dims: true });
const clip = (x, low, high) => run("ClipByValue", [x, low, high]);

function standardized(x, padding) {
  const centered = sub(x, over("Mean", x));
  return div(centered, add(sqrt(add(over("Mean", square(centered)), 1e-30)), padding));
}

/** What `jit` joins or rewrites, and what only looks like it. */
const fused = Object.entries({
  "a clamp in a chain": (x) => tfn.neg(clip(mul(x, 2), -1, 0)),
  "a clamp from NaN in a chain": (x) => tfn.neg(clip(mul(x, 2), Number.NaN, 1)),
  "a clamp to NaN in a chain": (x) => tfn.neg(clip(mul(x, 2), -1, Number.NaN)),
  "a clamp by tensors in a chain": (x) => clip(mul(x, 2), tfn.neg(x), square(x)),
  "a clamp in two parts": (x) => minimum(maximum(x, 0), 6),
  "a maximum with NaN": (x) => maximum(relu(x), Number.NaN),
  "steps that change nothing": (x) => tfn.neg(sub(div(mul(tfn.pow(x, 1), 1), 1), 0)),
  "a square and a cube": (x) => [tfn.pow(x, 2), tfn.pow(x, 3)],
  "steps that pair up": (x) => add(mul(sub(square(x), x), 0.5), x),
  swish: (x) => mul(x, sigmoid(x)),
  "swish plus an epsilon": (x) => tfn.log(add(mul(x, sigmoid(x)), 1e-12)),
  "hard swish": (x) => div(mul(x, tfn.relu6(add(x, 3))), 6),
  GELU: (x) => mul(mul(x, 0.5), add(tfn.erf(div(x, Math.SQRT2)), 1)),
  "softmax in pieces": (x) => {
    const powers = exp(sub(x, over("Max", x)));
    return div(powers, over("Sum", powers));
  },
  "layer norm": (x) => standardized(x, -0),
  "layer norm with a second epsilon": (x) => standardized(mul(x, 2 ** -30), 1e-9),
}).map(([name, apply]) => subject(name, [[8]], apply));

export const SUBJECTS: readonly Subject[] = [
  ...elementwise,
  ...casts,
  ...lines,
  ...rows,
  ...images,
  ...scatters,
  ...fused,
];
