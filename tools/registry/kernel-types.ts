import type { DType } from "@tfn/core";
import type { AttrDef, OpDef } from "@tfn/core/internal";
import { kernelsIn, readAttrItems } from "../../packages/native/src/op-list.ts";

/** The dtypes that one kernel accepts, by attribute. An attribute not named is unconstrained. */
type Constraints = Map<string, readonly DType[]>;

/** Decodes a KernelList into the kernels that a CPU would choose from, by op. */
export function decodeCpuKernels(bytes: Uint8Array): Map<string, Constraints[]> {
  const kernels = new Map<string, Constraints[]>();
  for (const kernel of kernelsIn(bytes)) {
    if (kernel.string("label") || !["CPU", "DEFAULT"].includes(kernel.string("deviceType")))
      continue;
    const constraints: Constraints = new Map(
      kernel
        .messages("constraint")
        .map((each) => [
          each.string("name"),
          readAttrItems(each.message("allowedValues")) as DType[],
        ]),
    );
    const op = kernel.string("op");
    kernels.set(op, [...(kernels.get(op) ?? []), constraints]);
  }
  return kernels;
}

/** Kernels that are registered, but whose only act is to fail. */
const STUBS: Readonly<Record<string, DType>> = { Where: "float16" };

/** Adds `implemented` to each type attribute whose kernels take less than the op permits. */
export function withImplementedTypes(op: OpDef, kernels: readonly Constraints[] = []): OpDef {
  const narrow = (attr: AttrDef): AttrDef => {
    if (attr.kind !== "type" || kernels.length === 0) return attr;
    if (kernels.some((kernel) => !kernel.has(attr.name))) return attr;
    const implemented = [...new Set(kernels.flatMap((kernel) => kernel.get(attr.name)!))].filter(
      (dtype) => dtype !== STUBS[op.name] && (attr.allowed?.includes(dtype) ?? true),
    );
    return implemented.length === new Set(attr.allowed).size ? attr : { ...attr, implemented };
  };
  return { ...op, attrs: op.attrs.map(narrow) };
}
