/** Runs any op on arguments as Python's generated wrappers take them. */
import { executeOp, type OpAttrs, type OpInput, Tensor } from "@tfn/core";
import {
  isList,
  isShapeOp,
  libraryOpDef,
  type OpDef,
  op,
  opDefOf,
  traitsIn,
} from "@tfn/core/internal";
import type { Signature } from "../signature.ts";
import { type Convertible, numberOf, packed, tensorOf } from "./arguments.ts";

const hasLayerTrait = traitsIn({
  /** Stateful, but it only draws or checks numbers. */
  keepsNoState: `CheckNumerics Multinomial RandomShuffle RandomStandardNormal RandomUniform
    RandomUniformInt TruncatedNormal`,
  /** Not stateful, but it has to do with files, Python or the debugger. */
  looksOutside: `DebugGradientIdentity DebugGradientRefIdentity DebugIdentity DebugNanCount
    DebugNumericSummary DebugNumericSummaryV2 ImmutableConst InitializeTableFromTextFile
    MatchingFiles PyFuncStateless ReadFile ReaderNumRecordsProduced ReaderNumWorkUnitsCompleted
    ReaderRead ReaderReadUpTo ReaderReset ReaderRestoreState ReaderSerializeState ShardedFilename
    ShardedFilespec SnapshotDatasetReader SnapshotNestedDatasetReader`,
});

/** No table can list a library's ops, so there the name must tell. */
const SOUNDS_OUTSIDE = /File|Save|Restore|Reader|ImmutableConst|PyFunc|Debug/;

/** A layer may draw numbers, but keeps no other state, and touches no file. */
export function suitsLayer({ name, isStateful }: OpDef): boolean {
  if (isStateful) return hasLayerTrait(name, "keepsNoState");
  return libraryOpDef(name) ? !SOUNDS_OUTSIDE.test(name) : !hasLayerTrait(name, "looksOutside");
}

/** The parameters of `tf.raw_ops`' function for an op. Attributes that the inputs settle are not among them. */
export function signatureOfOp({ inputs, attrs }: OpDef): Signature {
  const settled = inputs.flatMap((input) => [input.typeAttr, input.numberAttr, input.typeListAttr]);
  return Object.fromEntries([
    ...inputs.map(({ name }) => [name, undefined]),
    ...attrs.filter(({ name }) => !settled.includes(name)).map((attr) => [attr.name, attr.default]),
  ]);
}

/** `args` has the op's inputs and attributes by name. */
export function runOp(name: string, args: Signature): Tensor[] {
  const def = opDefOf(name);
  const given = def.inputs.map((input) => {
    const value = args[input.name] as Convertible;
    return isList(input) ? (value as Convertible[]).map(packed) : [packed(value)];
  });
  const attrs = Object.fromEntries(
    def.attrs.map(({ name: key, kind }) => {
      const value = args[key];
      return [
        key,
        kind === "float" && value instanceof Tensor ? numberOf(value) : (value ?? undefined),
      ];
    }),
  ) as OpAttrs;
  // Whole numbers that meet no tensor are int32 in Python, where `executeOp` would make floats.
  const isAlone = (typeAttr: string | undefined): boolean => {
    const attr = def.attrs.find(({ name: key }) => key === typeAttr);
    if (!attr || attrs[attr.name] || attr.allowed?.includes("int32") === false) return false;
    const peers = given.filter((_, at) => def.inputs[at].typeAttr === typeAttr).flat();
    return peers.length === 1 && [peers].flat(8).length > 0;
  };
  const inputs = def.inputs.map((input, at): OpInput => {
    const values = isAlone(input.typeAttr) ? given[at].map(tensorOf) : given[at];
    return isList(input) ? values : values[0];
  });
  if (!isShapeOp(name)) return executeOp(name, inputs, attrs);
  const { out_type } = attrs;
  return ([inputs[0]].flat() as Tensor[]).map((x) =>
    op(name === "ShapeN" ? "Shape" : name, [x], out_type ? { out_type } : {}),
  );
}
