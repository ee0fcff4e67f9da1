import { bundle } from "../../tools/bundle/tsup.ts";

export default bundle(["src/index.ts", "src/quantized/index.ts"]);
