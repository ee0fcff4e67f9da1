/** TensorFlow compiles some GPU kernels, such as Sqrt's, as it runs. That takes two parts of CUDA's compiler. */
import { delimiter, dirname, join } from "node:path";
import { isVisible } from "./fs.ts";

const FLAG = "--xla_gpu_cuda_data_dir";
const LIBDEVICE = "nvvm/libdevice/libdevice.10.bc";

/** Where a conda environment would be, if the library is in its lib/ or in a Python package. */
export const prefixesOf = (library: string): string[] =>
  ["..", "../../../.."].map((way) => join(dirname(library), way));

const ownFolder = (library: string): string | undefined =>
  prefixesOf(library).find((prefix) => isVisible(join(prefix, LIBDEVICE)));

const usersFolder = (): string | undefined =>
  new RegExp(`${FLAG}=(?:"(.*?)"|'(.*?)'|(\\S+))`)
    .exec(process.env.XLA_FLAGS ?? "")
    ?.slice(1)
    .join("");

/** What XLA_FLAGS must become, if anything. TensorFlow does not look beside its C library. */
export function xlaFlagsFor(library: string): string | undefined {
  const folder = usersFolder() === undefined && ownFolder(library);
  return folder ? `${process.env.XLA_FLAGS ?? ""} ${FLAG}="${folder}"`.trim() : undefined;
}

export function missingCompilerParts(library: string): string[] {
  const roots = [usersFolder() ?? ownFolder(library) ?? [], "/usr/local/cuda"].flat();
  const programs = [
    ...roots.map((root) => join(root, "bin")),
    ...(process.env.PATH?.split(delimiter) ?? []),
  ];
  return [
    ...(roots.some((root) => isVisible(join(root, LIBDEVICE))) ? [] : ["libdevice"]),
    ...(programs.some((folder) => isVisible(join(folder, "ptxas"))) ? [] : ["ptxas"]),
  ];
}
