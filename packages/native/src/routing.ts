/** Which engine runs an op, and why. Sizes play no part, so a result never depends on them. */
import type { Route } from "@tfn/compiler";
import type { DType } from "@tfn/core";
import { argTypes, isControlFlow, isFloat, type Node, opDefOf } from "@tfn/core/internal";
import { uncheckedInBodies } from "./guards/functions.ts";
import { hasNativeTrait } from "./traits.ts";

export type Use = Pick<Node, "op" | "attrs">;

export interface Routing {
  readonly engine: "kernels" | "libtensorflow" | "typescript";
  readonly reason: string;
}

export interface Setting {
  /** How our kernels would run the op, if they can. */
  readonly route: Route | undefined;
  /** It is part of a graph, where our kernels can fuse it with its neighbours. */
  readonly isPlanned: boolean;
  readonly isOnCpu: boolean;
  /** Why libtensorflow runs everything that it can, if it does. */
  readonly reasonToAvoidKernels: string | undefined;
}

const kernels = (reason: string): Routing => ({ engine: "kernels", reason });
const libtensorflow = (reason: string): Routing => ({ engine: "libtensorflow", reason });

const PRODUCT_DTYPES: readonly unknown[] = ["float32", "float16", "bfloat16"];
/** The indices, masks and pixels that go with float32 and int32. */
const TUNED_DTYPES: readonly DType[] = ["float32", "int32", "int64", "bool", "uint8"];

function isTunedFor({ op, attrs }: Use): boolean {
  const { inputs, outputs } = opDefOf(op);
  const dtypes = argTypes([...inputs, ...outputs], attrs);
  if (op === "Cast" && dtypes.includes("int64")) return false;
  const isUsual = dtypes.includes("float32") || dtypes[0] === "int32";
  return isUsual && dtypes.every((dtype) => TUNED_DTYPES.includes(dtype));
}

/** What libtensorflow's CPU kernel would do wrong, whatever the shapes. */
function flawOf({ op, attrs }: Use): string | undefined {
  const isNumeric = !["resource", "variant", "string", "bool"].includes(attrs.T as string);
  if (hasNativeTrait(op, "overwritesInput") && isNumeric) return "overwrites its input";
  if (op === "ApproxTopK") return "has no kernel for it";
  if (op === "Round" && (attrs.T === "int32" || attrs.T === "int64"))
    return "rounds every integer to zero";
  const leavesResults =
    hasNativeTrait(op, "batchNorm") ||
    (hasNativeTrait(op, "batchNormGradient") && attrs.data_format !== "NHWC");
  return leavesResults && !attrs.is_training ? "runs it fully only in training" : undefined;
}

export function routeOp(use: Use, setting: Setting): Routing {
  const { op, attrs } = use;
  const { route, isPlanned, isOnCpu, reasonToAvoidKernels } = setting;
  const isUnsafe = isControlFlow(op)
    ? uncheckedInBodies(attrs).length > 0
    : hasNativeTrait(op, "parsesExamples");
  if (isUnsafe) return { engine: "typescript", reason: "libtensorflow could end the process" };
  const flaw = isOnCpu && flawOf(use);
  if (flaw) return kernels(`libtensorflow ${flaw}`);
  // A graph comes to be planned against that wish only if libtensorflow cannot safely have it whole.
  if (reasonToAvoidKernels && !isPlanned) return libtensorflow(reasonToAvoidKernels);
  if (!route || route.kind === "host") return libtensorflow("tfn has no kernel");

  const isUntunedProduct =
    hasNativeTrait(op, "product") && !PRODUCT_DTYPES.includes(attrs.T ?? attrs.Tout);
  if (isUntunedProduct || hasNativeTrait(op, "factorization"))
    return libtensorflow("its kernels are blocked and vectorised");
  if (isPlanned) return kernels("they fuse it with its neighbours");

  if (hasNativeTrait(op, "unsettled") && (op === "TopKV2" || isFloat(attrs.T as DType)))
    return kernels("libtensorflow leaves some answers to chance");
  if (op === "StatelessRandomUniform")
    return kernels("`fit` shuffles with it, and opening libtensorflow would stall its first step");
  if (hasNativeTrait(op, "givesViews")) return libtensorflow("it often copies nothing");
  const isTuned = route.kind === "lowering" && !hasNativeTrait(op, "rare") && isTunedFor(use);
  return isTuned ? kernels("they are faster") : libtensorflow("it is faster on such an op alone");
}
