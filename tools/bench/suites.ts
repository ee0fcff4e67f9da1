/** The sets of work that can be measured. Each writes whatever files it needs under works/. */
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type FoundCase, findCases, modelPathOf } from "../../test/models/find-cases.ts";
import { exportOnce, exportStandard } from "./setup.ts";
import type { ArrayFile, Kind, Work } from "./work.ts";

const TOLERANCE = 1e-3;

/** What python/export.py wrote. */
function standardWorks(folder: string): Work[] {
  exportStandard(folder);
  const described = readdirSync(join(folder, "models")).map((name) =>
    JSON.parse(readFileSync(join(folder, "models", name, "meta.json"), "utf8")),
  );
  return described
    .sort((a, b) => a.order - b.order)
    .map(({ name, kind, inputs, weights = [], expected }) => {
      const locate = (array: ArrayFile): ArrayFile => ({
        ...array,
        file: `models/${name}/${array.name}.bin`,
      });
      return {
        name,
        kind,
        inputs: inputs.map(locate),
        weights: weights.map(locate),
        outputs: [locate(expected)],
        tolerance: TOLERANCE,
      };
    });
}

/** Gives a file outside the benchmark's folder a path inside it, which a page can fetch. */
function link(folder: string, name: string, target: string): string {
  const path = join("works", name);
  mkdirSync(join(folder, "works"), { recursive: true });
  rmSync(join(folder, path), { force: true });
  symlinkSync(target, join(folder, path));
  return path;
}

/** A case's first run. */
function workOfCase(folder: string, found: FoundCase, kind: Kind): Work {
  const { name, spec } = found;
  const locate = (role: "inputs" | "outputs"): ArrayFile[] =>
    Object.entries(spec.runs[0][role]).map(([key, stored], index) => ({
      ...stored,
      name: key,
      file:
        stored.file &&
        link(folder, `${name}.${role}.${index}.bin`, join(found.folder, stored.file)),
    }));
  const path = modelPathOf(found);
  return {
    name,
    kind,
    format: spec.format,
    model: join(link(folder, name, dirname(path)), basename(path)),
    signature: spec.runs[0].signature,
    inputs: locate("inputs"),
    outputs: locate("outputs"),
    weights: [],
    tolerance: Math.max(spec.rtol, TOLERANCE),
    steps: (spec as { steps?: number }).steps,
  };
}

/** The cases of a format in the folders that TFN_MODEL_CASES names. */
const caseWorks =
  (format: string, kind: Kind): Suite["works"] =>
  (folder, wanted) =>
    findCases()
      .filter(({ spec, name }) => spec.format.startsWith(format) && wanted.test(name))
      .filter((found) => !found.folder.includes("/test/fixtures/"))
      .map((found) => workOfCase(folder, found, kind));

/** What python/export_NAME.py wrote. */
function exportedWorks(folder: string, name: "sizes" | "quantized", kind: Kind): Work[] {
  exportOnce(folder, `export_${name}.py`, `${name}/works.json`);
  const works: Work[] = JSON.parse(readFileSync(join(folder, name, "works.json"), "utf8"));
  return works.filter((work) => work.kind === kind);
}

/** Random weights amplify rounding, so this catches only gross faults. The table gives the error. */
const INT8_TOLERANCE = 0.25;

const precisionWorks = (folder: string): Work[] =>
  [
    ...standardWorks(folder).filter(({ name }) => ["resnet50", "bert_mini"].includes(name)),
    ...exportedWorks(folder, "sizes", "generate"),
  ].map((work) => ({ ...work, narrowed: { precision: "int8", tolerance: INT8_TOLERANCE } }));

/** The standard training works' data, under `model.fit`. Each peer checks that its loss falls. */
const fitWorks = (folder: string): Work[] =>
  standardWorks(folder)
    .filter(({ kind }) => kind === "train")
    .map((work) => ({
      ...work,
      name: work.name.replace("train", "fit"),
      kind: "fit",
      outputs: [],
    }));

type KernelInput = number[] | { shape: number[]; below: number };

/** Each kernel family at three sizes, with libtensorflow's results. */
async function kernelWorks(folder: string, wanted: RegExp): Promise<Work[]> {
  const tfn = await import("tfn");
  const { KERNELS, SIDES } = await import(new URL("peers/kernels.js", import.meta.url).href);
  await tfn.init({ backend: "native", engine: "libtensorflow" });
  tfn.setSeed(1);
  mkdirSync(join(folder, "works"), { recursive: true });
  return Object.keys(KERNELS).flatMap((family) =>
    SIDES.filter((side: number) => wanted.test(`${family}/${side}`)).map((side: number) =>
      tfn.tidy((): Work => {
        const [inputsOf, run] = KERNELS[family];
        const save = (tensor: InstanceType<typeof tfn.Tensor>, name: string): ArrayFile => {
          const file = `works/${family}.${side}.${name}.bin`;
          writeFileSync(join(folder, file), tensor.bytesSync() as Uint8Array);
          return { name, file, dtype: tensor.dtype, shape: tensor.shape };
        };
        const inputs = (inputsOf(side) as KernelInput[]).map((input) =>
          Array.isArray(input)
            ? tfn.randomUniform(input, -4, 4)
            : tfn.randomUniformInt(input.shape, 0, input.below),
        );
        const files = inputs.map((input, index) => save(input, `x${index}`));
        return {
          name: `${family}/${side}`,
          kind: "kernel",
          inputs: files,
          weights: [],
          outputs: [save(run(tfn, ...inputs), "y")],
          tolerance: TOLERANCE,
        };
      }),
    ),
  );
}

export interface Suite {
  /** It may leave out those whose names are not `wanted`. */
  works(folder: string, wanted: RegExp): Work[] | Promise<Work[]>;
  /** Who runs unless the command line says otherwise. By default, everyone who can. */
  readonly peers?: string;
  /** Whether the results are approximate, so that the table gives their errors. */
  readonly showsErrors?: boolean;
  /** Whether docs/performance.md gets its tables' brief forms. */
  readonly isLong?: boolean;
  /** For work that a process can do only once. */
  readonly leastRounds?: number;
}

/** Ours, and the peers that are the fastest at something. */
const FASTEST = "tfn-wasm,litert,ort-web,tfn-native,ort-node,pytf,litert-native";

const STARTERS = "tfn-wasm,tfjs-wasm,litert,ort-web,tfn-native,ort-node,tfjs-node";
const EVERY_ENGINE =
  "tfn-wasm,tfjs-wasm,litert,ort-web,jax-js,tfn-native,tfjs-node,tfjs-node-sm,ort-node,pytf,litert-native";

export const SUITES: Readonly<Record<string, Suite>> = {
  standard: { works: standardWorks, peers: EVERY_ENGINE },
  cold: {
    works: (folder) => standardWorks(folder).filter(({ name }) => name === "mobilenetv2"),
    peers: STARTERS,
    leastRounds: 5,
  },
  cases: { works: caseWorks("tfjs", "case") },
  fit: { works: fitWorks },
  kernels: { works: kernelWorks },
  sizes: {
    works: (folder) => exportedWorks(folder, "sizes", "sizes"),
    peers: FASTEST,
    isLong: true,
  },
  generate: {
    works: (folder) => exportedWorks(folder, "sizes", "generate"),
    peers: FASTEST,
    leastRounds: 3,
  },
  lengths: { works: (folder) => exportedWorks(folder, "sizes", "lengths"), peers: FASTEST },
  quantized: {
    works: (folder) => exportedWorks(folder, "quantized", "tflite"),
    peers: FASTEST,
    showsErrors: true,
  },
  tflite: { works: caseWorks("tflite", "tflite"), peers: FASTEST, isLong: true },
  precision: { works: precisionWorks, peers: FASTEST, showsErrors: true },
};
