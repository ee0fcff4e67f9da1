/** `tfn doctor`: what can run here, and what is missing. */
import { availableParallelism } from "node:os";
import { add, type BackendInfo } from "@tfn/core";
import { activeBackend } from "@tfn/core/internal";
import type { CudaFacts, DeviceInfo } from "@tfn/native";
import { nativeDevices } from "../devices.ts";
import { init } from "../node.ts";

type Trial = Partial<BackendInfo> & { readonly problem?: string };

interface Report {
  readonly tfn: string;
  readonly node: string;
  readonly system: string;
  readonly wasm: Trial;
  readonly native: Trial;
  readonly webgpu: Trial;
  /** Set if the native backend has no libtensorflow. */
  readonly howToGetLibrary: string | undefined;
  readonly devices: readonly DeviceInfo[];
  readonly cuda: CudaFacts | undefined;
  /** Empty if there is a GPU. */
  readonly obstaclesToGpu: readonly string[];
}

async function tryBackend(backend: BackendInfo["name"]): Promise<Trial> {
  try {
    const info = await init({ backend });
    using result = add(1, 2);
    const sum = await result.array();
    return sum === 3 ? info : { problem: `it adds 1 and 2 to ${sum}.` };
  } catch (error) {
    return { problem: (error as Error).message };
  }
}

async function examine(version: string): Promise<Report> {
  const webgpu = await tryBackend("webgpu");
  const [wasm, native] = [await tryBackend("wasm"), await tryBackend("native")];
  const devices = native.problem ? undefined : nativeDevices();
  const howToGetLibrary = native.problem ? undefined : activeBackend().howToGetEveryOp;
  const obstacle = howToGetLibrary
    ? "CUDA needs its own build of libtensorflow. Run `tfn install cuda`."
    : "The native backend cannot start.";
  return {
    tfn: version,
    node: process.versions.node,
    system: `${process.platform} ${process.arch}, ${availableParallelism()} cores`,
    wasm,
    native,
    webgpu,
    howToGetLibrary,
    devices: devices?.list() ?? [{ name: "cpu:0", type: "cpu" }],
    cuda: devices?.cudaFacts(),
    obstaclesToGpu: devices?.obstaclesToGpu() ?? [obstacle],
  };
}

function describeBackend(trial: Trial): string {
  const { problem, adapter, isSoftware, tensorflowVersion, simd, threads } = trial;
  if (problem) return `unavailable: ${problem}`;
  if (adapter !== undefined) return isSoftware ? `${adapter} (software, on the CPU)` : adapter;
  const library = tensorflowVersion ? `TensorFlow ${tensorflowVersion}, ` : "";
  return `${library}SIMD ${simd}, ${threads} ${threads === 1 ? "thread" : "threads"}`;
}

const describeDevice = ({ name, memoryBytes }: DeviceInfo): string =>
  memoryBytes ? `${name} (${Math.round(memoryBytes / 2 ** 20)} MiB)` : name;

function rowsOf(report: Report): [label: string, text: string | undefined][] {
  const { cuda, obstaclesToGpu } = report;
  const hasGpu = report.devices.some(({ type }) => type === "gpu");
  const version = cuda?.driver?.version;
  return [
    ["tfn", report.tfn],
    ["Node", `${report.node} on ${report.system}`],
    ["wasm", describeBackend(report.wasm)],
    ["native", describeBackend(report.native)],
    ["webgpu", describeBackend(report.webgpu)],
    ["library", cuda && `${cuda.library} (${cuda.isCudaBuild ? "CUDA" : "CPU"} build)`],
    ["library", report.howToGetLibrary && `none. ${report.howToGetLibrary}`],
    ["driver", version ? `CUDA ${Math.floor(version / 1000)}.${(version % 1000) / 10}` : undefined],
    ["devices", report.devices.map(describeDevice).join(", ")],
    [
      "GPU",
      obstaclesToGpu.length > 0
        ? [hasGpu ? "not ready" : "none", ...obstaclesToGpu].join("\n  - ")
        : "ready",
    ],
  ];
}

export async function doctor(
  version: string,
  flags: { json?: boolean; gpu?: boolean },
): Promise<void> {
  const report = await examine(version);
  const lines = rowsOf(report).flatMap(([label, text]) => (text ? label.padEnd(9) + text : []));
  console.log(flags.json ? JSON.stringify(report, null, 2) : lines.join("\n"));
  const isUnusable = report.wasm.problem && report.native.problem;
  if (isUnusable || (flags.gpu && report.obstaclesToGpu.length > 0)) process.exitCode = 1;
}
