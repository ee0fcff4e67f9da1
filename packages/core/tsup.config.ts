import { abridgeRegistry } from "../../tools/bundle/abridge-registry.ts";
import { library } from "../../tools/bundle/library.ts";

export default library({
  entries: ["src/index.ts", "src/internal.ts"],
  lazyEntries: ["src/codecs.ts", "src/decoders.ts"],
  trunk: ["trace/tracer", "proto/tensor", "proto/schemas/tensor", "proto/message"],
  isUsedLazily: true,
  builtIn: ["@petamoriken/float16", "leven", "lru.min"],
  afterwards: () => abridgeRegistry("dist/modules/registry", "dist/internal.js"),
});
