/** Chooses between our kernels and libtensorflow, for each eager call, each graph and each node of it. */
import { Compiler, type Fallback } from "@tfn/compiler";
import {
  allNodesOf,
  type Backend,
  type Call,
  clearOpCache,
  type Executable,
  type Graph,
  inline,
  invalid,
  isStateful,
  isStructural,
  type Node,
  type PreparedOp,
  type TfnError,
} from "@tfn/core/internal";
import { isCpuGap } from "./cpu-gaps.ts";
import { NativeDevice } from "./device.ts";
import type { EagerOps } from "./eager.ts";
import { favoursKernels, LEAST_ELEMENTS, needsKernels } from "./eager-route.ts";
import { unsafeInFunction } from "./guards/index.ts";
import { HOST } from "./places.ts";
import type { Runtime } from "./runtime.ts";
import { compileFunction } from "./tensorflow-function.ts";

/** In the order of tfn_kernels.h's targets. */
const SIMD_NAMES = ["simd", "relaxed", "sse4", "avx2", "avx512", "neon", "none"];

const PRODUCTS = /^((Batch)?MatMul|Einsum|Conv[23]D|DepthwiseConv)/;
const FACTORIZATIONS =
  /^(Cholesky|Qr|Lu|Svd|SelfAdjointEigV2|Matrix(Solve|TriangularSolve|Inverse|Determinant)|LogMatrixDeterminant)$/;
const TUNED_DTYPES: readonly unknown[] = ["float32", "float16", "bfloat16"];

/** Ours are written for size there, and Eigen's are blocked and vectorised. */
const isFaster = ({ op, attrs }: Pick<Node, "op" | "attrs">): boolean =>
  FACTORIZATIONS.test(op) || (PRODUCTS.test(op) && !TUNED_DTYPES.includes(attrs.T ?? attrs.Tout));

export class Engines {
  /** The conformance suite lowers it, since most of its cases are small. */
  leastEagerElements: number = LEAST_ELEMENTS;
  private readonly runtime: Runtime;
  private readonly device: NativeDevice;
  private readonly compiler: Compiler;
  private engine = "auto";
  /** Why libtensorflow runs everything that it can, if it does. */
  private reasonToAvoidKernels: string | undefined;

  constructor(backend: Backend, runtime: Runtime, eager: EagerOps) {
    this.runtime = runtime;
    this.device = new NativeDevice(runtime);
    const fallback: Fallback = {
      isFaster,
      admits: (call, inputs) => !isCpuGap(call) && eager.admits(call, inputs),
      compile: (graph) => compileFunction(runtime, graph),
    };
    this.compiler = new Compiler(backend, this.device, { fallback });
  }

  get simd(): string {
    return SIMD_NAMES[this.device.target.id];
  }

  get blockCount(): number {
    return this.device.blockCount;
  }

  choose(engine: string): void {
    if (engine !== "auto" && engine !== "libtensorflow")
      invalid(`engine must be "auto" or "libtensorflow", but is "${engine}".`);
    const { name } = this.runtime.place;
    const elsewhere = name === HOST ? undefined : `it runs on ${name}`;
    this.reasonToAvoidKernels = engine === "auto" ? elsewhere : "the engine option asks for it";
    // Eager calls that were prepared earlier chose their engine then.
    if (engine !== this.engine) clearOpCache();
    this.engine = engine;
  }

  /** The eager call as a plan on our kernels, unless it is libtensorflow's. */
  prepare(call: Call): PreparedOp | undefined {
    if (isCpuGap(call) && this.runtime.place.type === "cpu") return this.compiler.prepare(call);
    try {
      return this.isOurs(call) ? this.compiler.prepare(call) : undefined;
    } catch (error) {
      // Our kernels count in 32 bits, and libtensorflow's in 64.
      if ((error as TfnError).code === "RESOURCE_EXHAUSTED") return undefined;
      throw error;
    }
  }

  compile(graph: Graph): Executable {
    return this.runsAsFunction(graph)
      ? compileFunction(this.runtime, graph)
      : this.compiler.compile(graph);
  }

  describe(graph: Graph): string {
    if (this.runsAsFunction(graph)) return `libtensorflow, because ${this.reasonToAvoidKernels}`;
    // Loops, lists and state are bookkeeping: only arithmetic is worth reporting.
    const nodes = allNodesOf(inline(graph)).filter(
      (node) => node.op !== "Const" && !isStructural(node.op) && !isStateful(node),
    );
    const left = nodes.filter((node) => !this.compiler.canPlan(node));
    const kernels = `tfn's kernels (${this.simd}), which are faster on a CPU`;
    if (left.length === 0) return kernels;
    const ops = [...new Set(left.map(({ op }) => op))].sort().join(", ");
    return `${kernels}, for ${nodes.length - left.length} of ${nodes.length} nodes; libtensorflow for those that they lack or run slower: ${ops}`;
  }

  private isOurs(call: Call): boolean {
    if (this.reasonToAvoidKernels) return false;
    if (needsKernels(call)) return this.compiler.supports(call.op, call.attrs);
    return (
      favoursKernels(call, this.leastEagerElements) &&
      !isFaster(call) &&
      this.compiler.routeOf(call.op, call.attrs)?.kind === "lowering"
    );
  }

  /** Nothing checks the ops inside a function. But only this process's CPU has another engine. */
  private runsAsFunction(graph: Graph): boolean {
    if (!this.reasonToAvoidKernels) return false;
    return this.runtime.place.name !== HOST || unsafeInFunction(graph).length === 0;
  }
}
