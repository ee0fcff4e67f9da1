/** A second target for the compiler, whose kernels are plain JavaScript. It knows only a few ops. */
import {
  type Address,
  attach,
  type Detached,
  type Emitter,
  type Encoder,
  FILTER_GRADIENT,
  type Filtering,
  type Instruction,
  type Kernel,
  LINEAR,
  type Lowering,
  linearLowerings,
  type Product,
  type Target,
  type Value,
} from "@tfn/compiler";
import {
  broadcastView,
  type NumberArray,
  type StridedView,
  sizeOf,
  stridesOf,
  wholeView,
} from "@tfn/core/internal";

type Run = (...arrays: NumberArray[]) => void;
interface Fields {
  readonly buffers: readonly Value[];
  readonly run: Run;
}

export type Code = readonly {
  readonly name: string;
  readonly run: Run;
  readonly buffers: (Value & Address)[];
}[];

class ClosureEncoder implements Encoder<Code> {
  private readonly commands: (Fields & Kernel)[] = [];

  add({ name }: Kernel, fields: unknown) {
    this.commands.push({ name, ...(fields as Fields) });
    return (fields as Fields).buffers;
  }

  finish(locate: (buffer: Value) => Address): () => Code {
    const code = this.commands.map(({ name, run, buffers }) => ({
      name,
      run,
      buffers: buffers.map((buffer) => {
        const { slot, byteOffset } = locate(buffer);
        // Reading a free size as a number ties the code to it, so each size is planned anew.
        const shape = buffer.shape.map(Number);
        return {
          ...buffer,
          shape,
          size: Number(buffer.size),
          slot,
          byteOffset: Number(byteOffset),
        };
      }),
    }));
    return () => code;
  }
}

const command = (emit: Emitter, name: string, buffers: readonly Value[], run: Run) =>
  emit.command<Fields>({ name }, { buffers, run });

/** Where each of a view's elements lies, in order. */
const placesOf = ({ offset, shape, strides }: StridedView) =>
  shape.reduce(
    (places, size, axis) =>
      places.flatMap((place) => Array.from({ length: size }, (_, i) => place + i * strides[axis])),
    [offset],
  );

const DTYPES: unknown[] = ["float32", "int32", "bool", undefined];
const lowering = (lower: (instruction: Instruction<never>, emit: Emitter) => void): Lowering => ({
  lower,
  supports: ({ T, SrcT, DstT }) => [T, SrcT, DstT].every((dtype) => DTYPES.includes(dtype)),
});

const FORMULAS: Record<string, (...numbers: number[]) => number> = {
  AddV2: (a, b) => a + b,
  BiasAdd: (a, b) => a + b,
  Sub: (a, b) => a - b,
  Mul: (a, b) => a * b,
  RealDiv: (a, b) => a / b,
  Neg: (a) => -a,
  Square: (a) => a * a,
  Sqrt: Math.sqrt,
  Tanh: Math.tanh,
  Sigmoid: (a) => 1 / (1 + Math.exp(-a)),
  Relu: (a) => Math.max(a, 0),
  ReluGrad: (dy, x) => (x > 0 ? dy : 0),
  Less: (a, b) => Number(a < b),
  Greater: (a, b) => Number(a > b),
};

const elementwise = (formula: (...numbers: number[]) => number) =>
  lowering(({ op, inputs, outputs: [y] }, emit) => {
    const places = inputs.map(({ shape }) => placesOf(broadcastView(shape, y.shape)));
    command(emit, op, [y, ...inputs], (out, ...xs) => {
      for (let i = 0; i < y.size; i++) out[i] = formula(...xs.map((x, at) => x[places[at][i]]));
    });
  });

const cast = lowering((instruction, emit) => {
  const isBool = instruction.outputs[0].dtype === "bool";
  elementwise((a) => (isBool ? Number(a !== 0) : a)).lower(instruction as never, emit as never);
});

function gather(emit: Emitter, x: Value, view: StridedView, y: Value) {
  const places = placesOf(view);
  command(emit, "Copy", [x, y], (from, to) => to.set(places.map((place) => from[place])));
}

const viewing = lowering(
  ({ inputs, outputs, geometry }: Instruction<{ views: StridedView[] }>, emit) =>
    gather(emit, inputs[0], geometry.views[0], outputs[0]),
);
const reshaping = lowering(({ inputs, outputs }, emit) => emit.alias(outputs[0], inputs[0]));

const sum = lowering(
  ({ inputs: [x], outputs: [y], geometry }: Instruction<{ kept: number[] }>, emit) => {
    const places = placesOf(broadcastView(geometry.kept, x.shape));
    command(emit, "Sum", [x, y], (from, to) => {
      to.fill(0);
      places.forEach((place, i) => {
        to[place] += from[i];
      });
    });
  },
);

/** Calls `visit` with the places of each term's two factors, and of its sum. */
type Terms = (visit: (a: number, b: number, y: number) => void) => void;

function termsOfProduct({ m, n, k, batch }: Product): Terms {
  const axes = [...batch, m, n, k];
  const [a, b, y] = (["a", "b", "y"] as const).map((role) => {
    // An axis of size 1 may come with any stride, which is never taken.
    const strides = axes.map((axis) => axis[role]);
    return placesOf({ offset: 0, shape: axes.map(({ size }) => size), strides });
  });
  return (visit) => y.forEach((place, i) => void visit(a[i], b[i], place));
}

/** Of the forward convolution: the image, the filter and the result. */
function termsOfWindow({ window, filters, groups }: Omit<Filtering, "kind">): Terms {
  const { images, channels, input, output, size, strides, dilations, pads } = window;
  const [depth, steps] = [channels / groups, stridesOf(input)];
  const along = (shape: readonly number[], index: number, axis: number) =>
    Math.floor(index / stridesOf(shape)[axis]) % shape[axis];
  return (visit) => {
    for (let pixel = 0; pixel < images * sizeOf(output); pixel++) {
      for (let tap = 0; tap < sizeOf(size); tap++) {
        const at = input.map(
          (_, axis) =>
            along(output, pixel, axis) * strides[axis] +
            along(size, tap, axis) * dilations[axis] -
            pads[axis],
        );
        if (at.some((place, axis) => place < 0 || place >= input[axis])) continue;
        const image = Math.floor(pixel / sizeOf(output)) * sizeOf(input);
        const source = at.reduce((total, place, axis) => total + place * steps[axis], image);
        for (let filter = 0; filter < filters; filter++) {
          const first = source * channels + Math.floor(filter / (filters / groups)) * depth;
          for (let c = 0; c < depth; c++)
            visit(first + c, (tap * depth + c) * filters + filter, pixel * filters + filter);
        }
      }
    }
  };
}

const multiply = (emit: Emitter, name: string, buffers: Value[], terms: Terms) =>
  command(emit, name, buffers, (a, b, y) => {
    y.fill(0);
    terms((i, j, place) => {
      y[place] += a[i] * b[j];
    });
  });

function lowerLinear({ geometry, inputs, outputs: [y] }: Instruction<Detached>, emit: Emitter) {
  const {
    operation,
    x,
    weights,
    bias,
    low = -Infinity,
    high = Infinity,
  } = attach(geometry, inputs);
  const forward =
    operation.kind === "product" ? termsOfProduct(operation) : termsOfWindow(operation);
  const backward: Terms = (visit) =>
    forward((image, filter, result) => visit(result, filter, image));
  multiply(emit, "Linear", [x, weights, y], operation.kind === "transposed" ? backward : forward);
  command(emit, "Finish", bias ? [y, bias] : [y], (sums, biases) => {
    for (let i = 0; i < sums.length; i++)
      sums[i] = Math.min(Math.max(sums[i] + (biases?.[i % biases.length] ?? 0), low), high);
  });
}

function lowerFilterGradient({ geometry, inputs, outputs }: Instruction<Filtering>, emit: Emitter) {
  const forward = termsOfWindow(geometry);
  multiply(emit, "FilterGradient", [...inputs, ...outputs], (visit) =>
    forward((image, filter, result) => visit(image, result, filter)),
  );
}

const each = (ops: string[], lowered: Lowering) => ops.map((op) => [op, lowered] as const);
const LINEAR_OPS = [
  "MatMul",
  "BatchMatMulV2",
  "Conv2D",
  "Conv2DBackpropInput",
  "Conv2DBackpropFilter",
];

export const target: Target = {
  lowerings: new Map([
    ...Object.entries(FORMULAS).map(([op, formula]) => [op, elementwise(formula)] as const),
    ...each(["Reshape", "Squeeze", "ExpandDims"], reshaping),
    ...each(["Transpose", "BroadcastTo", "Slice", "StridedSlice"], viewing),
    ...LINEAR_OPS.map((op) => [op, lowering(linearLowerings[op].lower as never)] as const),
    // So that the counts of steps and of random draws lie on the device too.
    [
      "AddV2",
      { ...elementwise(FORMULAS.AddV2), supports: ({ T }) => T === "int64" || DTYPES.includes(T) },
    ],
    ["Cast", cast],
    ["Sum", sum],
  ]),
  decompositions: new Map(),
  fusedLowerings: new Map([
    [
      LINEAR.name,
      {
        lower: lowerLinear,
        accepts: ({ roles, curve }: Detached) =>
          !curve && roles.every((role) => ["x", "weights", "bias"].includes(role)),
      },
    ],
    [FILTER_GRADIENT.name, { lower: lowerFilterGradient }],
  ]),
  passes: [],
  alignment: 256,
  checkSize() {},
  copy: (emit, from, to) => gather(emit, from, wholeView([to.size]), to),
  newEncoder: () => new ClosureEncoder(),
};
