/** What a page without a bundler needs to run models. The build makes it dist/web/run.js. */
export {
  backend,
  dispose,
  executeOp,
  keep,
  loadRareOps,
  memory,
  raw,
  Tensor,
  TfnError,
  tensor,
  tidy,
} from "@tfn/core";
export { decodeImage } from "@tfn/media";
export { init, loadModel } from "./page.ts";
