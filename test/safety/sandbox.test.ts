/** Models that try to leave their folder by ways less plain than ReadFile and WriteFile. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { opDefOf, opNames } from "@tfn/core/internal";
import { reachesOutside } from "@tfn/models/internal";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import { zipOf } from "../models/archives.ts";
import { useBackend } from "../models/support.ts";
import { scratchFolder } from "../support/scratch.ts";

const attr = (key, value) => `attr { key: "${key}" value { ${value} } }`;
const node = (name, op, inputs, ...attrs) =>
  `{ name: "${name}" op: "${op}" input: ${JSON.stringify(inputs)} ${attrs.join(" ")} }`;
const constant = (name, dtype, contents) =>
  node(
    name,
    "Const",
    [],
    attr("dtype", `type: ${dtype}`),
    attr("value", `tensor { dtype: ${dtype} ${contents} }`),
  );
const text = (name, value) => constant(name, "DT_STRING", `string_val: "${value}"`);
const FLOAT = attr("T", "type: DT_FLOAT");
const FLOATS = ["Tin", "Tout"].map((key) => attr(key, "list { type: DT_FLOAT }"));

/** A function from x to y, whose node "effect" must run. */
const functionOf = (name, nodes, attrs = "") => `function {
  signature { name: "${name}" input_arg { name: "x" type: DT_FLOAT }
    output_arg { name: "y" type: DT_FLOAT } is_stateful: true ${attrs} }
  ${[...nodes, node("same", "Identity", ["x", "^effect"], FLOAT)].map((each) => `node_def ${each}`).join(" ")}
  ret { key: "y" value: "same:output:0" } }`;
const writer = (path) =>
  functionOf("writer", [
    text("path", path),
    node("effect", "WriteFile", ["path:output:0", "path:output:0"]),
  ]);

/** Each gives the graph's nodes, one of them named "effect", and its library. */
const ESCAPES = {
  "a print to a file whose name is not UTF-8": (path) => [
    [
      text("word", "a"),
      node("effect", "PrintV2", ["word"], attr("output_stream", `s: "file://${path}\\377"`)),
    ],
  ],
  "a print whose stream is its function's parameter": (path) => [
    [node("effect", "printer", ["x"], attr("to", `s: "file://${path}"`))],
    functionOf(
      "printer",
      [
        text("word", "a"),
        node("effect", "PrintV2", ["word:output:0"], attr("output_stream", 'placeholder: "to"')),
      ],
      'attr { name: "to" type: "string" }',
    ),
  ],
  "a function that is passed to another": (path) => [
    [
      node(
        "effect",
        "StatefulPartitionedCall",
        ["x"],
        ...FLOATS,
        attr("f", `func { name: "caller" ${attr("g", 'func { name: "writer" }')} }`),
      ),
    ],
    writer(path) +
      functionOf(
        "caller",
        [
          node(
            "effect",
            "StatefulPartitionedCall",
            ["x"],
            ...FLOATS,
            attr("f", 'placeholder: "g"'),
          ),
        ],
        'attr { name: "g" type: "func" }',
      ),
  ],
  "a sampler's vocabulary": (path) => [
    [
      constant("classes", "DT_INT64", "tensor_shape { dim { size: 1 } dim { size: 1 } }"),
      node(
        "effect",
        "FixedUnigramCandidateSampler",
        ["classes"],
        ...["num_true", "num_sampled", "range_max"].map((key) => attr(key, "i: 1")),
        attr("unique", "b: true"),
        attr("vocab_file", `s: "${path}"`),
      ),
    ],
  ],
};

function writeModel(folder, nodes, library = "") {
  const all = [
    node("x", "Placeholder", [], attr("dtype", "type: DT_FLOAT")),
    ...nodes,
    node("y", "Identity", ["x", "^effect"], FLOAT),
  ];
  const end = (side, key) =>
    `${side} { key: "${key}" value { name: "${key}:0" dtype: DT_FLOAT tensor_shape {} } }`;
  mkdirSync(folder);
  writeFileSync(
    join(folder, "saved_model.pbtxt"),
    `meta_graphs { meta_info_def { tags: "serve" }
      graph_def { ${all.map((each) => `node ${each}`).join("\n")} library { ${library} } versions { producer: 1000 } }
      signature_def { key: "serving_default" value { ${end("inputs", "x")} ${end("outputs", "y")} } } }`,
  );
}

describe.each(["auto", "libtensorflow"])("the %s loader", (loader) => {
  useBackend("native");

  // Our importer gives a function's parameters no value, so only libtensorflow could be misled.
  const names = Object.keys(ESCAPES).filter((name) => loader !== "auto" || !/function/.test(name));
  test.each(names)("refuses %s", async (name) => {
    const folder = scratchFolder();
    const [model, outside] = [join(folder, "model"), join(folder, "outside")];
    writeModel(model, ...ESCAPES[name](outside));
    const run = async () => {
      using loaded = await tfn.loadModel(model, { loader });
      tfn.dispose(await loaded.run(1));
    };
    await expect(run()).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
    expect(existsSync(outside)).toBe(false);
  });
});

test("every op that takes a path or an address is refused", () => {
  const PLACE = /(^|_)(file(name|pattern)?s?|paths?|dir|logdir|urls?|uri|address|prefix(es)?)(_|$)/;
  const HARMLESS = /^(Sharded|StatsAgg|.*SetStatsAggregator|SerializeIterator)/;
  const allowed = opNames().filter((op) => {
    const { inputs, attrs } = opDefOf(op);
    const places = [...inputs, ...attrs].filter(
      ({ name, type, kind }) => (type ?? kind) === "string" && PLACE.test(name),
    );
    const given = Object.fromEntries(places.map(({ name }) => [name, "a"]));
    return places.length > 0 && !HARMLESS.test(op) && !reachesOutside({ op, attrs: given });
  });
  expect(allowed).toEqual([]);
});

test.each(["DeserializeIterator", "SymbolicGradient"])(
  "%s, which runs unseen ops, is refused",
  (op) => expect(reachesOutside({ op, attrs: {} })).toBe(true),
);

describe("names from files are just names", () => {
  useBackend("wasm");

  test.each(["__proto__", "constructor", "hasOwnProperty"])("%s", async (name) => {
    const type = { type: "DT_FLOAT" };
    const json = {
      modelTopology: {
        node: [
          { name: "x", op: "Placeholder", attr: { dtype: type } },
          { name, op: "Const", attr: { dtype: type, value: { tensor: { dtype: "DT_FLOAT" } } } },
          { name: "y", op: "Mul", input: ["x", name], attr: { T: type } },
        ],
      },
      signature: { inputs: { [name]: { name: "x:0" } }, outputs: { [name]: { name: "y:0" } } },
      weightsManifest: [{ paths: [name], weights: [{ name, shape: [], dtype: "float32" }] }],
    };
    const weights = new Uint8Array(Float32Array.of(2).buffer);
    const files = new Map([
      ["model.json", Buffer.from(JSON.stringify(json))],
      [name, weights],
    ]);
    using model = await tfn.loadModel(files);
    const results = await model.run({ [name]: 3 });
    expect(Object.entries(results).map(([key, y]) => [key, y.arraySync()])).toEqual([[name, 6]]);
    tfn.dispose(results);

    // An attribute that starts with "_" is a note, and any other that is unknown is refused.
    json.modelTopology.node[2].attr = { T: type, [name]: { b: true } };
    files.set("model.json", Buffer.from(JSON.stringify(json)));
    const outcome = await tfn.loadModel(files).then((loaded) => loaded.dispose(), String);
    expect(outcome).toEqual(
      name[0] === "_" ? undefined : expect.stringContaining(`attribute ${name}`),
    );

    const layers = [
      { class_name: "InputLayer", config: { name: "in", batch_input_shape: [null, 1] } },
      { class_name: "Dense", config: { name, units: 1, use_bias: false } },
    ];
    const manifest = [{ name: `${name}/kernel`, shape: [1, 1], dtype: "float32" }];
    const topology = {
      modelTopology: { class_name: "Sequential", config: { name, layers } },
      weightsManifest: [{ paths: ["weights"], weights: manifest }],
    };
    using keras = await tfn.loadModel(
      zipOf({ "model.json": Buffer.from(JSON.stringify(topology)), weights }),
    );
    const outputs = await keras.run([[3]]);
    expect(Object.entries(outputs).map(([key, y]) => [key, y.arraySync()])).toEqual([
      [name, [[6]]],
    ]);
    tfn.dispose(outputs);
  });
});
