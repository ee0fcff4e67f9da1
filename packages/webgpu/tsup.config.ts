import { bundle } from "../../tools/bundle/tsup.ts";

export default bundle(["src/node.ts", "src/browser.ts"]);
