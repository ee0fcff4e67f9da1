/** Holds WebGPU to libtensorflow's answers. Knows nothing of Node, so that a page and the kit can use it. */
import * as tfn from "@tfn/core";
import {
  activeBackend,
  bytesOfArray,
  fromHost,
  type HostTensor,
  isHandle,
  isObject,
  toHostAsync,
} from "@tfn/core/internal";
import type { GpuBackend } from "@tfn/webgpu";
import { type AnyCase, isProgram, nameOf } from "../conformance/case.ts";
import type { Answer } from "../conformance/check.ts";
import { compareOutcomes } from "../conformance/compare.ts";
import {
  apply,
  census,
  constantInputs,
  type Outcome,
  outcomeOfError,
} from "../conformance/execute.ts";
import { type Variant, variantOf } from "../conformance/variant.ts";

const STORAGE_AND_COPIES = 128 | 8 | 4;

/** With no copy on the host, so that the GPU has to check indices itself, and the CPU has to wait for them. */
function onGpuAlone({ dtype, shape, data }: HostTensor): tfn.Tensor {
  const backend = activeBackend() as GpuBackend;
  const bytes = bytesOfArray(data as tfn.TypedArray);
  const padded = new Uint8Array(16 * Math.ceil((bytes.length + 1) / 16)).fill(0xff);
  padded.set(bytes);
  const buffer = backend.gpuDevice.createBuffer({ size: padded.length, usage: STORAGE_AND_COPIES });
  backend.gpuDevice.queue.writeBuffer(buffer, 0, padded);
  return backend.wrapBuffer(buffer, shape, dtype);
}

async function run(variant: Variant, inputs: tfn.Tensor[], isCompiled: boolean) {
  if (!isCompiled) return tfn.tidy(() => apply(variant, inputs));
  const constants = constantInputs(variant);
  const fed = variant.inputs.map((input, index) => {
    if (constants.includes(index)) return null;
    return isObject(input.dtype) ? fromHost(input) : onGpuAlone(input);
  });
  using compiled = tfn.jit((given: (tfn.Tensor | null)[]) =>
    apply(
      variant,
      given.map((input, index) => input ?? inputs[index]),
    ),
  );
  return await compiled.run([fed]).finally(() => tfn.dispose(fed));
}

const download = async (tensor: tfn.Tensor): Promise<HostTensor> =>
  isHandle(tensor.dtype)
    ? { dtype: tensor.dtype, shape: tensor.shape, data: [] }
    : toHostAsync(tensor);

async function execute(variant: Variant, isCompiled: boolean): Promise<Outcome> {
  const before = census(activeBackend());
  const inputs = variant.inputs.map(fromHost);
  const outcome = await run(variant, inputs, isCompiled)
    .then((results) => Promise.all(results.map(download)).finally(() => tfn.dispose(results)))
    .then((outputs): Outcome => ({ outputs }), outcomeOfError);
  tfn.dispose(inputs);
  const after = census(activeBackend());
  return after === before ? outcome : { misconduct: `leaked: ${before} became ${after}` };
}

/** An eager op on the CPU cannot wait for one on the GPU, and says so. */
const hadToWait = ({ error }: Outcome): boolean => /read by waiting/.test(error?.message ?? "");

/** On the active backend. Gives what was wrong, a line for each. */
export async function checkOnGpu(testCase: AnyCase, answers: readonly Answer[]): Promise<string[]> {
  const complaints: string[] = [];
  for (const { dtype, outcome: wanted } of answers) {
    const variant = variantOf(testCase, dtype);
    for (const isCompiled of [false, true]) {
      const got = await execute(variant, isCompiled);
      if (!isCompiled && isProgram(testCase) && hadToWait(got)) continue;
      const difference = compareOutcomes(got, wanted, variant);
      const manner = isCompiled ? "compiled" : "eager";
      if (difference) complaints.push(`${nameOf(testCase)} ${dtype} ${manner}: ${difference}`);
    }
  }
  return complaints;
}
