/** Installs Keras 2 and 3, and talks to python/worker.py. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { BENCH_FOLDER, installPython } from "../bootstrap/python.js";
import { installedPackages, installFromConda } from "../bootstrap/toolchain.js";
import { digestOf } from "./cache.ts";
import type { Failure } from "./observation.ts";

const SCRIPTS = join(import.meta.dirname, "python");
const KERAS_2 = join(BENCH_FOLDER, "keras2");
const INTERPRETER = installPython(BENCH_FOLDER);
// Keras 3 takes its windows for Fourier transforms from SciPy.
installFromConda(join(BENCH_FOLDER, "pytf"), ["scipy=1"], "SciPy");
// Its package asks for another build of TensorFlow, and works with this one.
installFromConda(KERAS_2, ["tf-keras=2.19"], "Keras 2", ["--no-deps"]);

/** The packages that decide the results, as name-version-build. */
export const RELEASES: string[] = [join(BENCH_FOLDER, "pytf"), KERAS_2]
  .flatMap((prefix) => installedPackages(prefix))
  .filter((file) => /^(keras|tf-keras|tensorflow)-\d/.test(file))
  .map((file) => file.replace(/\.json$/, ""));

/** Changes with these scripts, and with the packages that they import. */
export const digestOfScripts = (...names: readonly string[]): string =>
  digestOf(...RELEASES, ...names.map((name) => readFileSync(join(SCRIPTS, name))));

/** A request was the end of the process. */
class Crash extends Error {}

export function failureOfCrash(error: unknown): Failure {
  if (error instanceof Crash) return { failure: error.message };
  throw error;
}

/** A request takes about a second, but Keras 2 loops for ever over some files of its own. */
const PATIENCE_MS = 300_000;
const KEPT_LOG_LENGTH = 2000;

/** One process, which starts when it is first asked something. It takes one request at a time. */
export class Python implements Disposable {
  private child: ChildProcessWithoutNullStreams | undefined;
  private nextAnswer: (() => Promise<unknown>) | undefined;

  async ask<Answer>(task: string, parameters: object): Promise<Answer> {
    if (!this.child) await this.start();
    this.child!.stdin.write(`${JSON.stringify([task, parameters])}\n`);
    const timer = setTimeout(() => this.child?.kill("SIGALRM"), PATIENCE_MS);
    try {
      return (await this.nextAnswer!()) as Answer;
    } finally {
      clearTimeout(timer);
    }
  }

  [Symbol.dispose](): void {
    this.child?.kill();
  }

  private async start(): Promise<void> {
    const [keras2] = globSync(join(KERAS_2, "**/tf_keras")).sort((a, b) => a.length - b.length);
    const child = spawn(INTERPRETER, [join(SCRIPTS, "worker.py")], {
      env: {
        ...process.env,
        KERAS_BACKEND: "tensorflow",
        PYTHONPATH: dirname(keras2),
        PYTHONPYCACHEPREFIX: join(BENCH_FOLDER, "pycache"),
        // Keras 2 reaches parts of itself through tf.keras.
        TF_USE_LEGACY_KERAS: "1",
        TF_CPP_MIN_LOG_LEVEL: "2",
        OMP_NUM_THREADS: "1",
      },
    });
    let log = "";
    child.stderr.on("data", (text) => {
      log = (log + text).slice(-KEPT_LOG_LENGTH);
    });
    const closed = once(child, "close");
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    this.child = child;
    this.nextAnswer = async () => {
      const { done, value } = await lines.next();
      if (!done) return JSON.parse(value);
      this.child = undefined;
      const [code, signal] = await closed;
      if (signal === "SIGALRM") throw new Crash("Keras does not finish");
      if (["SIGABRT", "SIGSEGV", "SIGFPE"].includes(signal))
        throw new Crash(`TensorFlow dies of ${signal}`);
      throw new Error(`Python ended with ${signal ?? `status ${code}`}:\n${log}`);
    };
    await this.nextAnswer();
  }
}
