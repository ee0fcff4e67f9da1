/** Reads a layer's dtype policy. */
import type { DType } from "@tfn/core";
import { isDType, isFloat, unsupported } from "@tfn/core/internal";
import { differs, type Writer } from "../layers/differences.ts";
import { isJsonObject, isKerasModule, isLayerJson, type Json, type JsonObject } from "./config.ts";
import { honouredPart } from "./declared.ts";
import { readOptions } from "./read-values.ts";

export interface Policy {
  /** Of the computation, where the file names it. */
  readonly dtype?: "float32" | "float64";
  /** Such as "mixed_float16". */
  readonly halfPolicy?: string;
  readonly integerDtype?: DType;
}

const HONOURED = ["name", "mode", "sourceName", "defaultPolicy"];

/** The stored weights show how each layer is quantised, and losses are scaled only in half precision. */
const HARMLESS = ["policyMap", "blockSize", "lossScale", "sharedObjectId"];

/** Such as "mixed_float16" or "int8_from_float32". */
function nameOf(owner: string, json: Json | undefined): string {
  if (!isJsonObject(json)) return String(json ?? "_infer");
  const className = String(json.class_name);
  if (!isKerasModule(json.module) || !/^(\w*DType)?Policy(V1|Map)?$/.test(className))
    unsupported(`${owner} has a dtype policy of class ${className}, which tfn does not know.`);
  const config = (json.config ?? {}) as JsonObject;
  const mode = String(config.mode ?? "");
  // Such a policy is refused for its mode, which says more than its other keys do.
  if (/^(float8|gptq|awq)/.test(mode)) return `${mode}_from_`;
  honouredPart(`the dtype policy of ${owner}`, "option", readOptions(config), HONOURED, {
    harmless: HARMLESS,
  });
  if (mode) return `${mode}_from_${config.source_name ?? "float32"}`;
  return nameOf(owner, config.default_policy ?? config.name);
}

export function readPolicy(owner: string, json: Json | undefined): Policy {
  const whole = nameOf(owner, json);
  const [, mode = "int8", name = whole] = /^(.*)_from_(.*)$/.exec(whole) ?? [];
  if (!/^int[48]/.test(mode))
    unsupported(`${owner} is quantised by ${mode}, and tfn reads only int8 and int4.`);
  if (name === "_infer") return {};
  if (name === "float32" || name === "float64") return { dtype: name };
  if (/^(mixed_)?b?float16$/.test(name)) return { halfPolicy: name };
  if (isDType(name) && !isFloat(name)) return { integerDtype: name };
  return unsupported(`${owner} has the dtype policy "${name}", which tfn does not know.`);
}

/**
 * A wrapper and the layer inside it may have different policies. This gives both the one that
 * decides the results, so that they mean the same to every reader.
 */
export function withAgreedPolicies(owner: string, config: JsonObject, writer: Writer): JsonObject {
  const wrapped = ["layer", "backward_layer", "cell"].flatMap((key) => {
    const inner = config[key];
    return isLayerJson(inner) ? [[key, inner] as const] : [];
  });
  if (wrapped.length === 0) return config;
  if (differs(writer, "wrapsInInnerDtype")) {
    const inner = wrapped[0][1].config;
    // Of stacked cells, the last gives the output.
    const last = Array.isArray(inner.cells) ? inner.cells.at(-1) : undefined;
    const { dtype } = isLayerJson(last) ? last.config : inner;
    return dtype && !readPolicy(owner, dtype).integerDtype ? { ...config, dtype } : config;
  }
  const { dtype } = readPolicy(owner, config.dtype);
  if (dtype !== "float64") return config;
  const widened = wrapped.map(([key, inner]) => [
    key,
    { ...inner, config: { ...inner.config, dtype } },
  ]);
  return { ...config, ...Object.fromEntries(widened) };
}
