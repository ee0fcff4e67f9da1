export * as layers from "./builtin/namespace.ts";
export { type LayerDefinition, registerLayer } from "./custom.ts";
export { type Initializer, initializers } from "./initializers.ts";
export { type InputOptions, input } from "./input.ts";
export type { AddedMetric, CallContext, CallOptions } from "./kind.ts";
export { Layer } from "./layer.ts";
export { type Constraint, constraints, type Regularizer, regularizers } from "./regularizers.ts";
export { SymbolicTensor } from "./symbolic-tensor.ts";
