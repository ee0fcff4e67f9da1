/**
 * TensorLists on a backend that has its own. libtensorflow's eager list ops copy the whole list on
 * each write, which makes a loop quadratic, so a compiled graph keeps its lists in TypeScript.
 */

import {
  allNodesOf,
  argTypes,
  blame,
  type Call,
  checkCall,
  dataKey,
  type Graph,
  HOST_KERNELS,
  type Implementation,
  isControlFlow,
  isListOp,
  type Node,
  opDefOf,
  RULES,
  runImplementation,
  timed,
  valueInputsOf,
} from "@tfn/core/internal";
import type { Runner } from "./compiled-graph.ts";

function isOwnUse({ op, attrs }: Node): boolean {
  if (isControlFlow(op)) return true;
  if (isListOp(op))
    return HOST_KERNELS.has(op) && (HOST_KERNELS.get(op)?.supports?.(attrs) ?? true);
  const { inputs, outputs } = opDefOf(op);
  return !argTypes([...inputs, ...outputs], attrs).includes("variant");
}

/** Whether no variant comes from, or goes to, the caller or an op of the backend's. */
export function hasOnlyOwnLists(graph: Graph): boolean {
  if (graph.inputs.some(({ dtype }) => dtype === "variant") || !allNodesOf(graph).every(isOwnUse))
    return false;
  const returned = new Set(graph.outputs);
  return graph.nodes.every(({ op, attrs, outputs }) => {
    if (!outputs.some((id) => returned.has(id))) return true;
    const dtypes = argTypes(opDefOf(op).outputs, attrs);
    return !outputs.some((id, port) => returned.has(id) && dtypes[port] === "variant");
  });
}

export function listRunner({ op, name, attrs, inputs }: Node): Runner {
  const label = { op, engine: "host", node: name } as const;
  const kernel = HOST_KERNELS.get(op) as Implementation;
  const valueInputs = valueInputsOf(RULES.get(op), attrs, inputs.length);
  let last: { readonly key: string; readonly call: Call } | undefined;
  return {
    *run(args) {
      let key = "";
      for (const { spec } of args) key += spec.key;
      for (const index of valueInputs) key += `${dataKey(args[index].host())};`;
      if (last?.key !== key)
        last = {
          key,
          call: checkCall(
            op,
            args.map(({ spec }) => spec),
            attrs,
            (index) => args[index].host(),
          ),
        };
      const { call } = last;
      try {
        return timed(label, () => runImplementation(kernel, args, call));
      } catch (error) {
        throw blame(op, error);
      }
    },
    dispose() {},
  };
}
