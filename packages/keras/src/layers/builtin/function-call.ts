/** JavaScript functions as nodes of a model: `layers.lambda`, and tfn's own on symbolic tensors. */
import { Tensor, Variable } from "@tfn/core";
import { fromHost, invalid, mapTensors, toHost } from "@tfn/core/internal";
import type { Layer } from "../layer.ts";
import type { Schema } from "../options.ts";
import { type Join, SymbolicTensor } from "../symbolic-tensor.ts";
import { FunctionLayer } from "./operations/function-layer.ts";

/** The writer of .keras files knows such a layer by it. */
export const OWN_FUNCTION = "tfn";

export const functionLayer = (
  className: string,
  name: string | undefined,
  compute: (inputs: Tensor[]) => Tensor | Tensor[],
): Layer<Schema, Tensor> =>
  new FunctionLayer(
    {
      className,
      module: OWN_FUNCTION,
      compute: (_fill, _args, inputs) => compute(inputs),
      file: { write: () => "it is a size that the model computes from a shape" },
    },
    {},
    name,
  );

/** Tensors among the operands become constants, so they stay the caller's to dispose. */
export const joinFunction: Join = (name, operands, compute) => {
  const symbols: SymbolicTensor[] = [];
  function recipeFor(operand: unknown): (inputs: Tensor[]) => unknown {
    if (operand instanceof SymbolicTensor) {
      const at = symbols.includes(operand) ? symbols.indexOf(operand) : symbols.push(operand) - 1;
      return (inputs) => inputs[at];
    }
    if (operand instanceof Variable)
      invalid(
        `${name}: a model would not train or save the variable "${operand.name}". Make it a weight, with registerLayer.`,
      );
    if (operand instanceof Tensor) {
      const value = toHost(operand);
      return () => fromHost(value);
    }
    if (!Array.isArray(operand)) return () => operand;
    const items = operand.map(recipeFor);
    return (inputs) => items.map((item) => item(inputs));
  }
  const recipe = recipeFor(operands);
  let arrangement: unknown;
  const layer = functionLayer(name[0].toUpperCase() + name.slice(1), undefined, (inputs) => {
    const results: Tensor[] = [];
    arrangement = compute(recipe(inputs) as never);
    mapTensors(arrangement, (result) => results.push(result));
    return results;
  });
  const outputs = [layer.apply<SymbolicTensor | SymbolicTensor[]>(symbols)].flat();
  return mapTensors(arrangement, () => outputs.shift());
};
