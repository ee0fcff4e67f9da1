import { withReadableBackend } from "../dispatch/backend.ts";
import { applyOp, type Interceptor, withInterceptor } from "../dispatch/dispatch.ts";
import { type Implementation, runImplementation } from "../dispatch/implementation.ts";
import { asElements, SizeStorage, sizesIn } from "../dispatch/size-storage.ts";
import {
  eagerly,
  elementsOrSizes,
  isSmall,
  isSymbolic,
  knownElements,
  SymbolicStorage,
  type Trace,
  type TracedValues,
  withTrace,
} from "../dispatch/symbolic.ts";
import { Variable } from "../dispatch/variable.ts";
import { constNode, GraphBuilder } from "../graph/builder.ts";
import { interpret } from "../graph/interpreter.ts";
import { type NarrowTensor, narrowValueOf, writeWeight } from "../graph/narrow.ts";
import { prune } from "../graph/prune.ts";
import { bindAttrs } from "../registry/bind.ts";
import { COUNTED_LOOP, type LoopAttrs } from "../registry/counted-loop.ts";
import { isCall, isLoop, isStateful } from "../registry/effects.ts";
import type { Graph, Node, ValueId, ValueType } from "../registry/graph.ts";
import { dataKey, identityKey } from "../registry/keys.ts";
import { opDefOf } from "../registry/lookup.ts";
import type { Attrs } from "../registry/op-def.ts";
import { checkCall } from "../rules/call.ts";
import { CallCache } from "../rules/call-cache.ts";
import { isIdentity } from "../rules/identity.ts";
import type { Call } from "../rules/rule.ts";
import { SizeWatch, unwatched, withWatch } from "../sizes/reading.ts";
import { isFree, type SizeScope, symbolOf } from "../sizes/scope.ts";
import { atOnce, inOneStep, surrounded, type Work } from "../support/breathing.ts";
import { blame } from "../support/errors.ts";
import { isHandle } from "../tensor/dtype.ts";
import type { HostData, HostTensor } from "../tensor/host-tensor.ts";
import { dispose, keep, tidy, tidyInSteps } from "../tensor/lifetime.ts";
import { type Shape, type Spec, specOf } from "../tensor/shape.ts";
import type { Storage } from "../tensor/storage.ts";
import { fromHost, Tensor, viewOf } from "../tensor/tensor.ts";
import { foldShape, hasKnownTripCount } from "./known-values.ts";
import { traceLoopBody } from "./loop-body.ts";
import { SizeDependents } from "./size-dependents.ts";
import { withDerivedShapes } from "./size-deriving.ts";
import { type Fold, foldSizes, holdsSizes, rangeOfSizes } from "./size-folding.ts";
import { SizeReader } from "./size-reading.ts";
import { canUnfoldList, isStructural, refold, unfold } from "./structure.ts";

export type Snapshot = ReadonlyMap<Variable, Tensor>;

export interface TraceOptions {
  readonly name?: string;
  /** Gives the ops to record in place of a call. */
  readonly expand?: (call: Call) => Implementation | undefined;
  /** Computes a call on small constants, or leaves it to the backend's eager ops. */
  readonly fold?: ((call: Call, inputs: readonly Tensor[]) => Tensor[] | undefined) | undefined;
  /** Variables that are only read become constants. The trace is stale once one is assigned. */
  readonly freezeVariables?: boolean | ((variable: Variable) => boolean);
  /** What the frozen variables held when the trace was asked for. */
  readonly snapshot?: Snapshot | undefined;
  /** Records Shape ops, loops and lists as they are, for a graph that will meet other shapes. */
  readonly keepDynamic?: boolean;
  /** Makes a free size for one that depends on the data. */
  readonly sizeByData?: () => number;
  /** For a graph that may yet be differentiated. */
  readonly keepStopGradient?: boolean;
  /**
   * The scope of the free sizes in the inputs' shapes. The graph reads them from there, and holds
   * for the sizes that the scope admits. Traces within this one may use them too.
   */
  readonly sizes?: SizeScope | undefined;
  /** Free sizes stay in the graph's constants as they are. Only a compiler can use that. */
  readonly embedsSizes?: boolean;
}

export interface TracedNode extends Node {
  /** Absent on a Const. */
  readonly call?: Call;
}

export interface Traced {
  /** Takes the declared inputs, then `captures`. Gives the results, then the values for `writes`. */
  readonly graph: Graph & { readonly nodes: readonly TracedNode[] };
  readonly resultSpecs: readonly Spec[];
  /** The variables, resources, outer traces' values and unread tensors that the function used. */
  readonly captures: readonly Tensor[];
  readonly writes: readonly Variable[];
  /** What each frozen variable held. */
  readonly frozen: ReadonlyMap<Variable, Storage>;
  /** Frees the handles in `captures`. */
  dispose(): void;
}

const literalKeys = new WeakMap<HostData, string>();

/** Equal for small constants with the same elements, and for large ones with the same array. */
export function literalKey(spec: Spec, data: HostData): string {
  if (!isSmall(spec) && !sizesIn(data)) return spec.key + identityKey(data);
  if (spec.size <= 4) return spec.key + dataKey(data);
  // Printing a bias takes longer than tracing its layer.
  if (!literalKeys.has(data)) literalKeys.set(data, dataKey(data));
  return spec.key + literalKeys.get(data);
}

const isVariable = (tensor: Tensor): tensor is Variable => tensor instanceof Variable;
const isSmallConstant = (tensor: Tensor): boolean =>
  isSmall(tensor.spec) && !isSymbolic(tensor) && tensor.storage.isReadable;

const computeNow = (body: () => Tensor[]): Tensor[] => eagerly(() => withReadableBackend(body));

const foldWith =
  (fold: TraceOptions["fold"]): Fold =>
  (call, inputs) =>
    fold?.(call, inputs) ?? computeNow(() => applyOp(call.op, inputs, call.attrs));

const holdsFreeSizes = ({ storage }: Tensor): boolean => storage instanceof SizeStorage;

/** The tracer whose inputs have a scope's sizes. */
const owners = new WeakMap<SizeScope, Tracer>();

/** Runs `body` on stand-ins for `inputs`, and returns the ops that it called as a graph. */
export const trace = (
  inputs: readonly ValueType[],
  body: (inputs: Tensor[]) => readonly Tensor[],
  options: TraceOptions = {},
): Traced => atOnce(traceInSteps(inputs, (values) => inOneStep(() => body(values)), options));

export function* traceInSteps(
  inputs: readonly ValueType[],
  body: (inputs: Tensor[]) => Work<readonly Tensor[]>,
  options: TraceOptions,
): Work<Traced> {
  const tracer = new Tracer(options);
  let traced: Traced | undefined;
  function* steps(): Work<void> {
    const parameters = inputs.map(({ dtype, shape }) => tracer.input(specOf(dtype, shape)));
    traced = tracer.finish(yield* surrounded((step) => tracer.within(step), body(parameters)));
  }
  try {
    yield* tidyInSteps(steps());
    return traced as Traced;
  } finally {
    tracer.close(traced === undefined);
  }
}

export class Tracer implements Interceptor, Trace, TracedValues {
  private readonly options: TraceOptions;
  private readonly builder = new GraphBuilder<TracedNode>();
  /** Equal calls come back as one object. No input may be a variable. */
  private readonly calls = new CallCache(elementsOrSizes, (call) => call);
  /** The calls whose rules did plain arithmetic on a free size. */
  private readonly readPlainly = new WeakSet<Call>();
  private readonly fold: Fold;
  private readonly dependents: SizeDependents;
  private readonly sizeReader: SizeReader | undefined;
  /** Values that do not depend on the inputs, with their elements once something has asked. */
  private readonly constants = new Map<ValueId, HostData | undefined>();
  private readonly foreign = new Map<string, ValueId>();
  private readonly captures: Tensor[] = [];
  private readonly variables = new Map<Variable, Tensor>();
  private readonly writes = new Set<Variable>();
  private readonly frozen = new Map<Variable, Storage>();
  private nodeName: string | undefined;
  private isOpen = true;

  constructor(options: TraceOptions) {
    const { sizes, embedsSizes } = options;
    const { builder } = this;
    this.options = options;
    this.fold = foldWith(options.fold);
    this.dependents = new SizeDependents((id) => builder.producerOf(id), this.fold);
    if (!sizes || embedsSizes) return;
    owners.set(sizes, this);
    this.sizeReader = new SizeReader({
      constant: (value) => this.constantId(value),
      add(op, inputs, dtypes, attrs = {}) {
        const complete = bindAttrs(opDefOf(op), dtypes, attrs);
        return builder.add({ op, name: op, inputs, attrs: complete }, 1)[0];
      },
    });
  }

  /** Records the ops that `body` calls. */
  within<T>(body: () => T): T {
    return withTrace(this, () => withInterceptor(this, body));
  }

  naming<T>(name: string, body: () => T): T {
    const outer = this.nodeName;
    this.nodeName = name;
    try {
      return body();
    } finally {
      this.nodeName = outer;
    }
  }

  input(spec: Spec): Tensor {
    const shape = spec.ranked ? spec.shape.map((size) => (isFree(size) ? -1 : size)) : null;
    return this.symbol(spec, this.builder.input({ dtype: spec.dtype, shape }));
  }

  apply(op: string, given: readonly Tensor[], attrs: Attrs): Tensor[] {
    const inputs = given.some(isVariable)
      ? given.map((input) => (isVariable(input) ? this.readVariable(input) : input))
      : given;
    const isKept = op === "StopGradient" && this.options.keepStopGradient;
    if (isIdentity(op) && !isKept) return inputs.map((input) => viewOf(input));
    if (op === COUNTED_LOOP) return tidy(() => this.recordLoop(inputs, attrs as LoopAttrs));
    const unfolded =
      isStructural(op) && this.canUnfold(op, inputs, attrs) && unfold(op, inputs, attrs);
    if (unfolded) return unfolded;

    const counted = op === "Range" && rangeOfSizes(inputs);
    if (counted) return [counted];

    const call = this.sizeReader
      ? this.checkOnSizes(op, inputs, attrs)
      : this.calls.get(op, inputs, attrs);
    const shapes = this.options.keepDynamic ? undefined : foldShape(call, inputs);
    if (shapes) return shapes;
    const isPure = !isStateful(call) && !call.outputs.some(({ dtype }) => isHandle(dtype));
    const folded = isPure && call.outputs.every(isSmall) && this.foldSmall(call, inputs);
    if (folded) return folded;
    try {
      const expansion = this.options.expand?.(call);
      return expansion
        ? runImplementation(expansion, inputs, call)
        : this.record(call, inputs, isPure, attrs);
    } catch (error) {
      throw blame(op, error);
    }
  }

  readVariable(variable: Variable): Tensor {
    let current = this.variables.get(variable);
    if (!current) {
      const { spec, storage } = this.options.snapshot?.get(variable) ?? variable;
      const { freezeVariables: freezes } = this.options;
      const isFrozen = typeof freezes === "function" ? freezes(variable) : freezes;
      if (isFrozen) this.frozen.set(variable, storage);
      else this.captures.push(variable);
      current = keep(isFrozen ? new Tensor(spec, storage) : this.input(spec));
      this.variables.set(variable, current);
    }
    return current;
  }

  writeVariable(variable: Variable, value: Tensor): void {
    this.variables.get(variable)?.dispose();
    this.variables.set(variable, keep(viewOf(value, variable.spec)));
    this.writes.add(variable);
  }

  withDataSizes(tensor: Tensor, shape: Shape): Tensor | undefined {
    const { sizeByData } = this.options;
    if (!sizeByData) return undefined;
    const sized = shape.map((size) => (size === -1 ? sizeByData() : size));
    return this.symbol(specOf(tensor.dtype, sized), this.idOf(tensor));
  }

  isKnown(id: ValueId): boolean {
    return this.constants.has(id) || this.dependents.has(id);
  }

  evaluate(id: ValueId): HostData | undefined {
    if (!this.isOpen || !this.constants.has(id)) return undefined;
    if (!this.constants.get(id)) {
      const graph = {
        name: "constant",
        inputs: [],
        ...prune(this.builder.nodes, [], [id], () => false),
      };
      using value = computeNow(() => interpret(graph, []))[0];
      this.constants.set(id, value.host());
    }
    return this.constants.get(id);
  }

  pin(id: ValueId): HostData | undefined {
    if (!this.isOpen || !this.dependents.has(id)) return undefined;
    using value = this.dependents.pinned(id);
    return value.host();
  }

  sizesOf(id: ValueId, spec: Spec): HostData | undefined {
    if (!this.isOpen || !this.dependents.has(id)) return undefined;
    if (!isSmall(spec) || !holdsSizes(spec.dtype)) return this.pin(id);
    const sizes = this.dependents.sizesOf(id, spec.size);
    this.sizeReader?.noteElements(id, spec.dtype, sizes);
    return asElements(sizes);
  }

  finish(returned: readonly Tensor[]): Traced {
    const { captures, frozen } = this;
    const writes = [...this.writes];
    const outputs = [...returned, ...writes].map((result) =>
      this.idOf(result instanceof Variable ? this.readVariable(result) : result),
    );
    return {
      graph: this.builder.finish(this.options.name ?? "traced", outputs),
      resultSpecs: returned.map(({ spec }) => spec),
      captures,
      writes,
      frozen,
      dispose: () => disposeCaptures(captures),
    };
  }

  close(hasFailed: boolean): void {
    this.isOpen = false;
    if (this.sizeReader) owners.delete(this.options.sizes as SizeScope);
    dispose(this.variables);
    if (hasFailed) disposeCaptures(this.captures);
  }

  /** The graph keeps no geometry, so a rule's plain arithmetic matters only for its results' shapes. */
  private checkOnSizes(op: string, inputs: readonly Tensor[], attrs: Attrs): Call {
    const watch = new SizeWatch(this.options.sizes as SizeScope);
    const call = withWatch(watch, () => this.calls.get(op, inputs, attrs));
    if (watch.hasSeenRead) this.readPlainly.add(call);
    if (!this.readPlainly.has(call)) return call;
    const values = inputs.map((input, at) => (call.inputs[at].host ? this.sizesIn(input) : null));
    return unwatched(() => withDerivedShapes(call, values));
  }

  /** Null for a constant, and for a long list, which this pins. */
  private sizesIn({ storage, spec }: Tensor): readonly number[] | null {
    if (storage instanceof SizeStorage) return storage.sizes;
    if (!(storage instanceof SymbolicStorage)) return null;
    if (storage.trace === this && isSmall(spec) && this.dependents.has(storage.value))
      return this.dependents.sizesOf(storage.value, spec.size);
    unwatched(() => storage.read());
    return null;
  }

  private foldSmall(call: Call, inputs: readonly Tensor[]): Tensor[] | undefined {
    if (inputs.every(isSmallConstant)) return this.fold(call, inputs);
    const isOnSizes = inputs.every((input) => isSmallConstant(input) || holdsFreeSizes(input));
    return isOnSizes ? foldSizes(call, inputs, this.fold) : undefined;
  }

  private recordLoop(given: readonly Tensor[], declared: LoopAttrs): Tensor[] {
    const { options } = this;
    // Unless they are embedded, a body gets its free sizes from this trace.
    const forBody = (): Tracer =>
      new Tracer({ ...options, sizes: options.embedsSizes ? options.sizes : undefined });
    const loop = options.keepDynamic ? undefined : traceLoopBody(given, declared, forBody);
    const { inputs, attrs } = loop ?? { inputs: given, attrs: declared };
    const call = {
      ...this.calls.get(COUNTED_LOOP, inputs, attrs),
      geometry: loop && { count: loop.count },
      outputs: attrs.Tout.map((dtype, port) => specOf(dtype, attrs.output_shapes[port] ?? null)),
    };
    options.expand?.(call);
    return this.record(call, inputs, false);
  }

  private symbol(spec: Spec, id: ValueId): Tensor {
    this.sizeReader?.noteShape(id, spec.dtype, spec.shape);
    return new Tensor(spec, new SymbolicStorage(this, id));
  }

  private record(
    call: Call,
    inputs: readonly Tensor[],
    isPure: boolean,
    given: Attrs = call.attrs,
  ): Tensor[] {
    const { op, attrs, outputs } = call;
    const ids = inputs.map((input) => this.idOf(input));
    const results = this.builder.add(
      { op, name: this.nodeName ?? op, inputs: ids, attrs, call },
      outputs.length,
    );
    if (isPure && ids.every((id) => this.constants.has(id))) {
      for (const id of results) this.constants.set(id, undefined);
    } else if (isPure && ids.every((id) => this.isKnown(id))) {
      for (const id of results) this.dependents.add(id);
    }
    // Branches and loops have no rule, but may declare their shapes.
    const declared = given.output_shapes as readonly (number[] | null)[] | undefined;
    return outputs.map((spec, port) =>
      this.symbol(
        spec.ranked || !declared?.[port] ? spec : specOf(spec.dtype, declared[port]),
        results[port],
      ),
    );
  }

  private idOf(tensor: Tensor): ValueId {
    const { spec, storage, dtype } = tensor;
    if (storage instanceof SymbolicStorage && storage.trace === this) return storage.value;
    if (storage instanceof SizeStorage) return this.idOfSizes(tensor, storage.sizes);
    const narrow = narrowValueOf(tensor);
    if (narrow) return this.idOfNarrow(narrow, spec.key + identityKey(storage));
    if (dtype === "variant" && storage.host) {
      const record = (op: string, inputs: Tensor[], attrs: Attrs = {}): Tensor => {
        const specs = inputs.map((input) => input.spec);
        return this.record(
          checkCall(op, specs, attrs, () => undefined),
          inputs,
          false,
        )[0];
      };
      return this.idOf(refold(tensor, record));
    }
    const isCaptured = storage instanceof SymbolicStorage || isHandle(dtype) || !storage.isReadable;
    if (isCaptured) {
      return this.once(spec.key + identityKey(storage), () => {
        this.captures.push(keep(tensor.share()));
        return this.idOf(this.input(spec));
      });
    }
    // Keeping the data on the storage lets later traces find the weights already packed.
    storage.host ??= storage.read();
    return this.constantId({ dtype, shape: spec.shape, data: storage.host });
  }

  private constantId(value: HostTensor): ValueId {
    return this.once(literalKey(specOf(value.dtype, value.shape), value.data), () => {
      const [id] = this.builder.add(constNode(value), 1);
      this.constants.set(id, value.data);
      return id;
    });
  }

  private idOfSizes(tensor: Tensor, sizes: readonly number[]): ValueId {
    const { spec, dtype, shape } = tensor;
    const data = asElements(sizes);
    const scope = symbolOf(sizes.find(isFree))?.scope as SizeScope;
    const owner = scope === this.options.sizes ? this : owners.get(scope);
    if (!owner) return this.constantId({ dtype, shape, data: tensor.host() });
    return this.once(literalKey(spec, data), () => {
      if (owner !== this) return this.idOf(owner.symbol(spec, owner.idOf(tensor)));
      const id =
        this.sizeReader?.read(sizes, shape, dtype) ??
        this.builder.add(constNode({ dtype, shape, data }), 1)[0];
      this.dependents.addLeaf({ id, spec, sizes });
      return id;
    });
  }

  private once(key: string, add: () => ValueId): ValueId {
    const id = this.foreign.get(key) ?? add();
    this.foreign.set(key, id);
    return id;
  }

  private idOfNarrow(narrow: NarrowTensor, key: string): ValueId {
    const one = (op: string, inputs: readonly Tensor[], attrs: Attrs = {}): Tensor =>
      this.apply(op, inputs, attrs)[0];
    const write = (): ValueId => this.idOf(writeWeight({ constant: fromHost, one }, narrow));
    return this.once(key, () => tidy(write));
  }

  /** A branch or loop unfolds when constants and shapes decide its way. */
  canUnfold(op: string, inputs: readonly Tensor[], attrs: Attrs): boolean {
    if (isCall(op)) return true;
    if (this.options.keepDynamic) return false;
    if (isLoop(op)) return hasKnownTripCount(attrs.cond as Graph, attrs.body as Graph, inputs);
    if (attrs.Tin) return knownElements(inputs[0]) !== undefined;
    return canUnfoldList(op, inputs);
  }
}

function disposeCaptures(captures: readonly Tensor[]): void {
  for (const capture of captures) if (!(capture instanceof Variable)) capture.dispose();
}
