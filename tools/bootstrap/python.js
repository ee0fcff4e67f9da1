// The Python that the benchmark and the Keras sweep share.
import { join } from "node:path";
import { TOOLCHAIN } from "./shell.js";
import { installFromConda } from "./toolchain.js";

/** Holds Python, the benchmark's peers and whatever is generated with them. */
export const BENCH_FOLDER = process.env.TFN_BENCH_FOLDER ?? join(TOOLCHAIN, "bench");

/** Installs TensorFlow with Keras 3, and gives the interpreter's path. @param {string} folder */
export function installPython(folder) {
  // Build _55 crashes in tf.saved_model.save.
  const packages = ["tensorflow=2.19.1=cpu*_54", "python=3.12"];
  installFromConda(join(folder, "pytf"), packages, "Python TensorFlow");
  return join(folder, "pytf/bin/python");
}
