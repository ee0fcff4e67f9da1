import type { AttrDef, DType, OpDef } from "@tfn/core/internal";
import { PbfReader } from "pbf";
import { eachField, readAttrItems } from "../../packages/native/src/op-list.ts";

/** The dtypes that one kernel accepts, by attribute. An attribute not named is unconstrained. */
type Constraints = Map<string, readonly DType[]>;

/** Decodes a KernelList into the kernels that a CPU would choose from, by op. */
export function decodeCpuKernels(bytes: Uint8Array): Map<string, Constraints[]> {
  const kernels = new Map<string, Constraints[]>();
  new PbfReader(bytes).readFields((_, __, pbf) => {
    const kernel = { op: "", device: "", label: "" };
    const constraints: Constraints = new Map();
    eachField(pbf, (field) => {
      if (field === 1) kernel.op = pbf.readString();
      else if (field === 2) kernel.device = pbf.readString();
      else if (field === 5) kernel.label = pbf.readString();
      else if (field === 3) {
        let attr = "";
        eachField(pbf, (constraintField) => {
          if (constraintField === 1) attr = pbf.readString();
          else constraints.set(attr, readAttrItems(pbf) as DType[]);
        });
      }
    });
    if (kernel.label || (kernel.device !== "CPU" && kernel.device !== "DEFAULT")) return;
    kernels.set(kernel.op, [...(kernels.get(kernel.op) ?? []), constraints]);
  }, undefined);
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
