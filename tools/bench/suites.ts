/** The sets of work that can be measured. Each writes whatever files it needs under works/. */
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { findCases, modelPathOf } from "../../test/models/find-cases.ts";
import type { ArrayFile, Work } from "./work.ts";

const TOLERANCE = 1e-3;

/** What python/export.py wrote. */
function standardWorks(folder: string): Work[] {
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

/** The first run of each TF.js-format case in the folders that TFN_MODEL_CASES names. */
function caseWorks(folder: string): Work[] {
  return findCases()
    .filter(
      ({ spec, folder: source }) =>
        spec.format.startsWith("tfjs") && !source.includes("/test/fixtures/"),
    )
    .map((found) => {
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
      const model = join(link(folder, name, dirname(path)), basename(path));
      return {
        name,
        kind: "case",
        format: spec.format,
        model,
        inputs: locate("inputs"),
        outputs: locate("outputs"),
        weights: [],
        tolerance: Math.max(spec.rtol, TOLERANCE),
      };
    });
}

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

/** A suite may leave out the works whose names are not `wanted`. */
type Suite = (folder: string, wanted: RegExp) => Work[] | Promise<Work[]>;

export const SUITES: Readonly<Record<string, Suite>> = {
  standard: standardWorks,
  cold: (folder) => standardWorks(folder).filter(({ name }) => name === "mobilenetv2"),
  cases: caseWorks,
  fit: fitWorks,
  kernels: kernelWorks,
};
