/** Finds a CUDA build of libtensorflow, and says what stands between it and a GPU. */
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Addon } from "./addon.ts";
import { missingCompilerParts, prefixesOf } from "./cuda-compiler.ts";
import type { CudaDriver, SystemProbe } from "./device-addon.ts";
import { fs, isVisible } from "./fs.ts";
import { kernelsIn } from "./op-list.ts";

/** The link to the library file of the build that `tfn install cuda` made. */
export const cudaLink = (): string =>
  join(process.env.XDG_DATA_HOME || join(homedir(), ".local/share"), "tfn/cuda/libtensorflow");

export function installedCudaLibrary(): string | undefined {
  try {
    const link = cudaLink();
    // A library looks for its neighbours beside the path that it was opened by.
    return fs.existsSync(link) ? fs.realpathSync(link) : undefined;
  } catch {
    // The user has no home folder, or Node's permission model hides it.
    return undefined;
  }
}

export interface CudaFacts {
  readonly library: string;
  readonly tensorflowVersion: string;
  readonly isCudaBuild: boolean;
  readonly driver: CudaDriver | undefined;
  readonly missingLibraries: readonly string[];
  readonly missingCompilerParts: readonly string[];
}

const minorOf = (version: string): number => Number(version.split(".")[1]);
const cudaMajorFor = (version: string): number => (minorOf(version) < 15 ? 11 : 12);

/** What TensorFlow opens before it will use a GPU. */
function cudaLibrariesFor(version: string): string[] {
  const names =
    cudaMajorFor(version) === 11
      ? "cudart.so.11.0 cublas.so.11 cublasLt.so.11 cufft.so.10 cusolver.so.11 cusparse.so.11"
      : "cudart.so.12 cublas.so.12 cublasLt.so.12 cufft.so.11 cusolver.so.11 cusparse.so.12";
  const cudnn = `cudnn.so.${minorOf(version) < 18 ? 8 : 9}`;
  return [...names.split(" "), cudnn].map((name) => `lib${name}`);
}

/** CPU builds register a few GPU kernels too, but none that computes. */
function hasGpuKernels(addon: Addon): boolean {
  return kernelsIn(addon.getKernelList()).some(
    (kernel) => kernel.string("op") === "MatMul" && kernel.string("deviceType") === "GPU",
  );
}

export function cudaFacts(addon: Addon, probe: SystemProbe, library: string): CudaFacts {
  const folders = [dirname(library), ...prefixesOf(library).map((prefix) => join(prefix, "lib"))];
  const isThere = (name: string): boolean =>
    folders.some((folder) => isVisible(join(folder, name))) || probe.canOpenLibrary(name);
  const isCudaBuild = hasGpuKernels(addon);
  const wanted = isCudaBuild ? cudaLibrariesFor(addon.version) : [];
  return {
    library,
    tensorflowVersion: addon.version,
    isCudaBuild,
    driver: probe.probeCudaDriver(),
    missingLibraries: wanted.filter((name) => !isThere(name)),
    missingCompilerParts: isCudaBuild ? missingCompilerParts(library) : [],
  };
}

const CUDA_ERROR_NO_DEVICE = 100;

function driverObstacle({ driver, isCudaBuild, tensorflowVersion }: CudaFacts): string | undefined {
  if (!driver)
    return "The NVIDIA driver is missing: libcuda.so.1 cannot be opened. Install it or, in a container, pass the GPU in (docker run --gpus all).";
  if (driver.status !== 0 && driver.status !== CUDA_ERROR_NO_DEVICE)
    return `The NVIDIA driver does not start (CUDA error ${driver.status}). See what nvidia-smi says.`;
  if (driver.gpus === 0) return "The NVIDIA driver sees no GPU. Check CUDA_VISIBLE_DEVICES.";
  const [has, needs] = [Math.floor(driver.version / 1000), cudaMajorFor(tensorflowVersion)];
  return isCudaBuild && has < needs
    ? `The NVIDIA driver runs CUDA ${has}, but TensorFlow ${tensorflowVersion} needs CUDA ${needs}. Update the driver.`
    : undefined;
}

/** TensorFlow takes the GPU without these, and then fails at such ops as Sqrt. */
export const obstaclesToCompiling = ({ missingCompilerParts: parts }: CudaFacts): string[] =>
  parts.length > 0
    ? [
        `CUDA's compiler is missing: ${parts.join(", ")}. Run \`tfn install cuda --from conda-forge\`, or install CUDA's nvcc and set XLA_FLAGS=--xla_gpu_cuda_data_dir=FOLDER.`,
      ]
    : [];

/** Why TensorFlow has no GPU: every reason, each with its remedy. */
export function obstaclesToGpu(facts: CudaFacts): string[] {
  const { library, isCudaBuild, missingLibraries } = facts;
  const obstacles = [
    driverObstacle(facts),
    !isCudaBuild &&
      `${library} is not a CUDA build of libtensorflow. Run \`tfn install cuda\`, or name one in TFN_LIBTENSORFLOW. A process keeps the first library that it opens.`,
    missingLibraries.length > 0 &&
      `CUDA libraries are missing: ${missingLibraries.join(", ")}. Install them, and put their folder in LD_LIBRARY_PATH.`,
    ...obstaclesToCompiling(facts),
  ].filter((obstacle) => typeof obstacle === "string");
  return obstacles.length > 0
    ? obstacles
    : ["TensorFlow declined the GPU. Set TF_CPP_MIN_LOG_LEVEL=0 to see its reason."];
}
