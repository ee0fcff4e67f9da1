/** Function layers: TensorFlow's functions in Keras 2, and keras.ops in Keras 3. */
import type { Case, Generator, Version } from "../case.ts";
import { KERAS_CALLS } from "../tables/keras-operations.ts";
import { NODE_DEFS, TF_CALLS } from "../tables/tf-functions.ts";

const probabilities = (sizes: string): string => `layers.Activation("sigmoid")(features(${sizes}))`;

/** What the tables' calls may name. Each stands after those that it uses. */
const INPUTS: Readonly<Record<string, string>> = {
  x: "features(3, 4)",
  y: "features(3, 4)",
  p: probabilities("3, 4"),
  q: probabilities("3, 4"),
  v: "features(4)",
  m: "features(3, 3)",
  spd: "layers.Dot(2)([m, m]) + 2 * np.eye(3, dtype='float32')",
  z: "tf.complex(x, y) if version == 2 else ops.view_as_complex(ops.stack([x, y], -1))",
  i: "integers(3, high=4)",
  j: "integers(3, 4, low=-5, high=6)",
  b: "given(rng.random((3, 3, 4)) > 0.4)",
  c: "given(rng.random((3, 3, 4)) > 0.4)",
  s: "given([['b', ' Año b '], ['abc', 'ÉCOLE'], ['', 'x y z']])",
  gaps: "given(rng.choice([np.nan, np.inf, -np.inf, 1.5], (3, 3, 4)), 'float32')",
  holes:
    "given(np.where(rng.random((3, 3, 4)) > 0.3, rng.normal(size=(3, 3, 4)), np.nan), 'float32')",
  wave: "features(16)",
  seq: "features(8, 2)",
  im: "features(5, 6, 3)",
  pic: probabilities("5, 6, 3"),
  u8: "integers(5, 6, 3, low=1, high=256, dtype='uint8')",
  vol: "features(3, 4, 4, 2)",
  free: "features(5, 4, shape=(None, 4))",
  freeim: "features(5, 6, 3, shape=(None, None, 3))",
  boxes: "floats(6, 4, low=0, high=1.2)",
  scores: "floats(6, low=0, high=1)",
  corners: "np.float32([[0, 0], [0, 4], [5, 0], [5, 5]])",
  kernel: "lambda *shape: tf.constant(rng.uniform(-1, 1, shape), 'float32')",
  w42: "kernel(4, 2)",
};

const HELPERS = `
import inspect
outputs, anchors = [], {}
def show(results):
    for y in tf.nest.flatten(results):
        dtype = tf.as_dtype(y.dtype)
        if dtype.is_complex:
            show([part(y) for part in ((tf.math.real, tf.math.imag) if version == 2 else (ops.real, ops.imag))])
        elif dtype.is_floating:
            # Training needs a row for each example, whatever the function makes of the batch.
            key = len(y.shape), dtype.name
            if key not in anchors:
                anchors[key] = floats(*[1] * key[0], low=0, high=0, dtype=key[1])
            outputs.append(anchors[key] + y)
        else:
            outputs.append(y)
def both_ways(function, *args, **kwargs):
    show(function(*args, **kwargs))
    bound = inspect.signature(function).bind(*args, **kwargs)
    if kwargs and len(bound.args) > len(args):
        show(function(*bound.args, **bound.kwargs))
def node_def(op, inputs, attrs):
    from tensorflow.python.framework import op_def_library, op_def_registry
    from tf_keras.src.engine.base_layer import TensorFlowOpLayer
    # Its op needs a graph, and the sweep runs functions eagerly.
    TensorFlowOpLayer._defun_call = lambda self, xs: tf.function(self._make_op).get_concrete_function(xs)(xs)
    node = tf.compat.v1.NodeDef(name=op, op=op, input=[f"input{at}" for at in range(len(inputs))])
    for attr in op_def_registry.get(op).attr:
        if attr.name in attrs:
            node.attr[attr.name].CopyFrom(op_def_library.value_to_attr_value(attrs[attr.name], attr.type, attr.name))
    constants = {at: value for at, value in enumerate(inputs) if not isinstance(value, str)}
    return TensorFlowOpLayer(node.SerializeToString(), op, constants)([eval(value) for value in inputs if isinstance(value, str)])`;

function codeFor(version: Version, calls: readonly string[]): string {
  let body = calls.join("\n");
  for (const [name, value] of Object.entries(INPUTS).reverse()) {
    const withoutText = body.replace(/"[^"]*->[^"]*"|'[^']*'|b"b"/g, "");
    if (new RegExp(`(?<![\\w.])${name}\\b(?!=)`).test(withoutText))
      body = `${name} = ${value}\n${body}`;
  }
  return `version = ${version}${HELPERS}\n${body}`;
}

/** A call may become several layers, and saving names the first that keras.ops cannot say. */
const REFUSES_LAYER = "no way to describe layer";

const linesOf = (table: string): [head: string, rest: string[]][] =>
  table
    .split("\n")
    .filter(Boolean)
    .map((line) => [
      line.slice(0, line.indexOf(":")),
      line.slice(line.indexOf(":") + 2).split("; "),
    ]);

/** A function's variations share a model, which saves Python most of its time. */
function* callCases(version: Version, table: string): Iterable<Case> {
  for (const [names, [base, ...variations]] of linesOf(table)) {
    const lists = [
      base,
      ...variations.map((text) => (text.startsWith(">") ? text.slice(2) : `${base}, ${text}`)),
    ];
    for (const name of names.split(" ")) {
      const path = name.startsWith("keras.") ? name : `${version === 2 ? "tf" : "ops"}.${name}`;
      yield {
        subject: path,
        names: [name.replace(/.*\./, ""), REFUSES_LAYER],
        variation: [base, ...variations].join("; "),
        code: codeFor(
          version,
          lists.map((list) => `both_ways(${path}, ${list})`),
        ),
      };
    }
  }
}

function* nodeDefCases(): Iterable<Case> {
  for (const [op, [inputs, attrs]] of linesOf(NODE_DEFS)) {
    yield {
      subject: "TensorFlowOpLayer",
      variation: op,
      names: [op, REFUSES_LAYER],
      code: codeFor(2, [
        "F, I = tf.float32, tf.int32",
        `show(node_def("${op}", [${inputs}], dict(${attrs})))`,
      ]),
    };
  }
}

/** A function ends a mask, unless it hands back the very tensor that it was given. */
function* maskCases(version: Version): Iterable<Case> {
  const module = version === 2 ? "tf" : "ops";
  for (const call of [
    'cast(x, "float32")',
    "convert_to_tensor(x)",
    "stop_gradient(x)",
    "add(x, 1)",
  ]) {
    yield {
      subject: `${module}.${call.replace(/\(.*/, "")}`,
      variation: "of a masked input",
      code: `x = masked_features(5, 4)\noutputs = probed(${module}.${call})`,
    };
  }
}

/** Keras 2 saves these, but fails on the file or makes another model of it. */
const NOT_RELOADED = ["tf.einsum", "tf.meshgrid", "tf.nn.embedding_lookup"];

export const cases: Generator = function* ({ version, leftOut }) {
  yield* callCases(version, version === 2 ? TF_CALLS : KERAS_CALLS);
  yield* maskCases(version);
  if (version === 3) return;
  yield* nodeDefCases();
  for (const name of NOT_RELOADED) leftOut(name, "Keras 2 cannot reload it");
};
