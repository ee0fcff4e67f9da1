import wasmModule from "@tfn/wasm/binaries/tfn-simd.wasm";
import { check } from "./check.js";

export default {
  async test() {
    console.log(JSON.stringify(await check("http://models", { wasmModule })));
  },
};
