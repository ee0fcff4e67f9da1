/** TF.js's GraphModel, run through tfn's compiler. */
import * as tf from "@tensorflow/tfjs";
import { BoundedCache } from "@tfn/core/internal";
import { type Compiled, canCompile, compile } from "./compile.ts";
import { DynamicGraph } from "./dynamic-graph.ts";
import { type Executor, type GraphNode, nodesBetween } from "./executor.ts";

/** How many combinations of inputs and outputs stay compiled. */
const MOST_PROGRAMS = 16;

const DRAWS_OR_PRINTS: ReadonlySet<string> = new Set([
  "RandomStandardNormal",
  "RandomUniform",
  "RandomUniformInt",
  "TruncatedNormal",
  "Multinomial",
  "Print",
]);

/** Ops that TF.js computes in JavaScript from state or chance, which a trace would hold still. */
const isImpure = ({ op, category }: GraphNode): boolean =>
  category === "custom" || category === "hash_table" || DRAWS_OR_PRINTS.has(op);

/** Ops that TF.js runs only in `executeAsync`. */
const isDynamic = ({ category }: GraphNode): boolean =>
  category === "control" || category === "dynamic";

/** How one combination of inputs and outputs runs. With neither of these, TF.js interprets it. */
interface Program {
  /** The kernels that TF.js's executor calls, traced. */
  traced?: Compiled | undefined;
  /** For what cannot be traced: tfn's own reading of the graph. */
  isImported?: boolean;
  dispose(): void;
}

/** The private parts of a GraphModel. */
interface Loaded {
  readonly executor: Executor;
  readonly artifacts: tf.io.ModelArtifacts;
}

/** Takes over the executor's two ways to run. Whatever fails compiled is left to them to explain. */
function accelerate({ executor, artifacts }: Loaded): void {
  const execute = executor.execute.bind(executor);
  const executeAsync = executor.executeAsync.bind(executor);
  const dispose = executor.dispose.bind(executor);
  const programs = new BoundedCache<Program>(MOST_PROGRAMS);
  const dynamic = new DynamicGraph(artifacts, executor);

  function plan(names: string[], outputs: string[]): Program {
    const nodes = nodesBetween(executor, names, outputs);
    if (!nodes || nodes.some(isImpure)) return { dispose() {} };
    if (nodes.some(isDynamic)) return { isImported: true, dispose() {} };
    const traced = compile((inputs) =>
      execute(Object.fromEntries(names.map((name, index) => [name, inputs[index]])), outputs),
    );
    return { traced, dispose: traced.dispose };
  }

  function programFor(inputs: tf.NamedTensorMap, outputs: string[]): Program | undefined {
    if (!canCompile() || !Object.values(inputs).every((input) => input instanceof tf.Tensor))
      return undefined;
    const names = Object.keys(inputs);
    const key = JSON.stringify([names, outputs]);
    return programs.get(key) ?? programs.set(key, plan(names, outputs));
  }

  /** TF.js has run what tfn could not, so the inputs were not at fault. */
  function giveUp(program: Program): void {
    program.isImported = program.traced !== undefined;
    program.traced?.dispose();
    program.traced = undefined;
  }

  executor.execute = (inputs, outputs) => {
    const program = programFor(inputs, outputs);
    if (!program?.traced) return execute(inputs, outputs);
    try {
      return program.traced(Object.values(inputs));
    } catch {
      const results = execute(inputs, outputs);
      giveUp(program);
      return results;
    }
  };

  executor.executeAsync = async (inputs, outputs) => {
    const program = programFor(inputs, outputs);
    if (!program?.traced && !program?.isImported) return executeAsync(inputs, outputs);
    try {
      return await (program.traced?.run(Object.values(inputs)) ?? dynamic.run(inputs, outputs));
    } catch {
      const results = await executeAsync(inputs, outputs);
      giveUp(program);
      return results;
    }
  };

  executor.dispose = () => {
    programs.clear();
    dynamic.dispose();
    dispose();
  };
}

const accelerated = new WeakSet<object>();

/**
 * Makes every model of this class compile when it first meets inputs of each shape, whoever loads it.
 * Importing this package does so for TF.js's own. A library with a copy of its own of
 * @tensorflow/tfjs-converter needs `compileGraphModels(converter.GraphModel)`.
 */
export function compileGraphModels({ prototype }: { readonly prototype: object }): void {
  if (accelerated.has(prototype)) return;
  accelerated.add(prototype);
  // `predict` and `predictAsync` call these.
  for (const name of ["execute", "executeAsync"]) {
    const original = Reflect.get(prototype, name);
    Reflect.set(prototype, name, function (this: Loaded, ...args: unknown[]): unknown {
      if (this.executor && !accelerated.has(this.executor)) {
        accelerated.add(this.executor);
        accelerate(this);
      }
      return original.apply(this, args);
    });
  }
}
