/** No table can list the ops of a library that is loaded at run time, so only their names tell. */
import { type OpDef, registerOpDef } from "@tfn/core/internal";

/** The words by which TensorFlow names its own ops that reach files, the network or Python. */
export const SOUNDS_OUTSIDE: RegExp = new RegExp(
  [
    "(Read|Write|Text|Whole)File|MatchingFiles|FileSystem|Reader|RecordInput|Skipgram|ImmutableConst",
    "Save|Restore|Checkpoint|LoadAndRemap|VocabRemapping|Summary\\w*Writer|Snapshot.",
    "(Record|TextLine|CSV|Sql|LMDB|Cache|Load|DataService|Register)Dataset|DatasetToTFRecord|DatasetFromGraph",
    "PyFunc|Rpc|Remote|Send|Recv|Collective|Nccl|TPU|^Debug(Identity|N)|^Abort$",
    // These run graphs that no check has seen.
    "DeserializeIterator|SymbolicGradient",
  ].join("|"),
);

export const registerLibraryOp = (def: OpDef): void =>
  registerOpDef({ ...def, mayReachOutside: SOUNDS_OUTSIDE.test(def.name) });
