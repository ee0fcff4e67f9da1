import { getThreadsCount, setThreadsCount, setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import { enableProdMode, env, setBackend } from "@tensorflow/tfjs-core";

export async function startWasm(threads) {
  enableProdMode();
  setWasmPaths("/node_modules/@tensorflow/tfjs-backend-wasm/dist/");
  if (threads === 1) env().set("WASM_HAS_MULTITHREAD_SUPPORT", false);
  else {
    // It uses at most half of the cores that the page reports.
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 * threads });
    setThreadsCount(threads);
  }
  if (!(await setBackend("wasm"))) throw new Error("the wasm backend did not start");
  if (threads > 1 && getThreadsCount() !== threads)
    throw new Error(`got ${getThreadsCount()} threads`);
}
