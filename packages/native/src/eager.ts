import { type Tensor, TfnError } from "@tfn/core";
import {
  type Attrs,
  attrsKey,
  type Call,
  checkCall,
  type OpDef,
  opDefIfAny,
  type PreparedOp,
  RULES,
  subgraphsOf,
  unsupported,
} from "@tfn/core/internal";
import { typedAttrs } from "@tfn/models/internal";
import {
  checkGuards,
  guarded,
  needsShapeFunction,
  prepareOnHost,
  reasonToRefuse,
  reasonToRefuseFunctions,
} from "./guards/index.ts";
import { checkingIndices } from "./index-checks.ts";
import { anonymize, ResourceGuard } from "./resources.ts";
import type { Runtime } from "./runtime.ts";
import { translate } from "./status.ts";
import { hasNativeTrait } from "./traits.ts";

/** TensorFlow keeps a kernel of about 2 KB for each distinct set of attributes, until told not to. */
const MAX_CACHED_KERNELS = 16384;

const NO_SHAPE_FUNCTION = /^No shape inference function/;
const NODE_TEXT = / for '\{\{node .*'(?= with input shapes)/s;

const usesReferences = ({ inputs, outputs }: OpDef): boolean =>
  [...inputs, ...outputs].some(({ isRef }) => isRef);

/** Why libtensorflow cannot run an op by itself or in a function, if it cannot. */
function obstacleTo(def: OpDef): string | undefined {
  if (usesReferences(def)) {
    return "it uses TensorFlow 1's reference tensors. Use its resource or V2 counterpart.";
  }
  return reasonToRefuse(def.name);
}

export function supportsOp(op: string, attrs: Attrs = {}): boolean {
  const def = opDefIfAny(op);
  return def !== undefined && !obstacleTo(def) && !reasonToRefuseFunctions({ op, attrs });
}

/** Prepares ops to run one at a time. */
export class EagerOps {
  private readonly runtime: Runtime;
  private readonly cachedKernels = new Set<string>();
  readonly variables: ResourceGuard = new ResourceGuard((...call) => this.runUnguarded(...call));

  constructor(runtime: Runtime) {
    this.runtime = runtime;
  }

  /** With `onHost`, the call is checked alike, and then TypeScript runs it. */
  prepare(call: Call, onHost: boolean): PreparedOp {
    const obstacle = obstacleTo(call.def);
    if (obstacle) unsupported(`cannot run here: ${obstacle}`);
    const { tensors, place } = this.runtime;
    // A worker has other clients, which an op may rightly wait for.
    const mayWait = place.worker !== undefined;
    // A call that skipped its rule is the conformance suite's, asking libtensorflow itself.
    const isRuled = call.geometry !== undefined || !RULES.has(call.op);
    if (onHost && isRuled) return prepareOnHost(call);
    const unchecked = guarded(call, (safe) => this.prepareUnguarded(safe), mayWait);
    const prepared = place.type === "gpu" ? checkingIndices(call, unchecked) : unchecked;

    if (ResourceGuard.watches(call)) {
      const run = (inputs: readonly Tensor[]): Tensor[] => {
        const outputs = prepared.run(inputs);
        this.variables.add(tensors.lend(outputs[0]), call);
        return outputs;
      };
      return { ...prepared, run };
    }
    if (!ResourceGuard.concerns(call)) return prepared;
    const run = (inputs: readonly Tensor[]): Tensor[] => {
      for (const input of inputs) {
        if (input.dtype === "resource") this.variables.check(call, input, tensors.lend(input));
      }
      return prepared.run(inputs);
    };
    return { ...prepared, run };
  }

  /** Checks a call as `prepare` and `run` would. Says whether libtensorflow may have it as it is. */
  admits(call: Call, inputs: readonly Tensor[]): boolean {
    const checks = checkGuards(call);
    if (hasNativeTrait(call.op, "dataflow") || obstacleTo(call.def)) return false;
    if (needsShapeFunction(call)) this.prepareUnguarded(call).dispose?.();
    for (const check of checks) check(inputs);
    return true;
  }

  private prepareUnguarded(call: Call): PreparedOp {
    const { runtime } = this;
    const { op, attrs, inputs, outputs } = anonymize(call);
    this.countKernel(op + attrsKey(attrs));
    const bodies = subgraphsOf(attrs);
    const id = runtime.functions.retainFor(bodies, () =>
      runtime.prepareOp(op, typedAttrs(op, attrs), inputs.length, outputs.length),
    );
    if (needsShapeFunction(call)) this.checkShapes(id, call);
    const specs = [...outputs];
    return {
      run: (tensors) => runtime.execute(id, tensors, specs.length, specs),
      dispose: () => {
        runtime.addon.deleteOp(id);
        runtime.functions.release(bodies);
      },
    };
  }

  /** Deletes the op if it fails. */
  private checkShapes(op: number, { inputs }: Call): void {
    const { addon } = this.runtime;
    // Shape functions take a handle's own shape for that of what it holds.
    const shapes = inputs.map(({ dtype, shape }) => (dtype === "resource" ? null : shape));
    try {
      addon.checkShapes(op, shapes);
    } catch (error) {
      const { code, message } = translate(error) as TfnError;
      if (NO_SHAPE_FUNCTION.test(message)) return;
      addon.deleteOp(op);
      throw new TfnError(code, message.replace(NODE_TEXT, ","), { cause: error });
    }
  }

  private countKernel(key: string): void {
    const isFull = this.cachedKernels.size >= MAX_CACHED_KERNELS;
    if (isFull && this.runtime.addon.clearKernelCache()) this.cachedKernels.clear();
    this.cachedKernels.add(key);
  }

  private runUnguarded(op: string, inputs: readonly Tensor[], attrs: Attrs = {}): Tensor[] {
    const specs = inputs.map(({ spec }) => spec);
    const prepared = this.prepareUnguarded(checkCall(op, specs, attrs, () => undefined));
    try {
      return prepared.run(inputs);
    } finally {
      prepared.dispose?.();
    }
  }
}
