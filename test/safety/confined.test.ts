/** Starting in a process that the system, or Node, confines. It runs the built packages. */
import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "../..");

/** Starts a backend and runs a product, after the shell command `setUp`. */
function start(options, flags, setUp = "true") {
  const program = `import * as tfn from "tfn";
    try {
      const { name, threads } = await tfn.init(${JSON.stringify(options)});
      const y = await tfn.jit((x) => tfn.sum(tfn.matMul(x, x))).run([tfn.ones([100, 100])]);
      console.log(JSON.stringify({ name, threads, sum: y.arraySync() }));
    } catch ({ code, message }) {
      console.log(JSON.stringify({ code, message }));
    }`;
  const node = [process.execPath, ...flags, "--input-type=module", "-e", program];
  const { status, stdout, stderr } = spawnSync("bash", ["-c", `${setUp} && "$@"`, "-", ...node], {
    cwd: ROOT,
    encoding: "utf8",
  });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

const limit = (gibibytes) => `ulimit -v ${gibibytes * 2 ** 20}`;

test("native starts when only the project may be read", () => {
  const folders = [ROOT, realpathSync(join(ROOT, "native/lib"))];
  const reads = folders.map((folder) => `--allow-fs-read=${folder}`);
  const flags = ["--permission", "--allow-addons", ...reads];
  expect(start({}, flags)).toMatchObject({ name: "native", sum: 1e6 });
});

test.each(["native", "wasm"])("%s starts the threads that the address space holds", (backend) => {
  const outcome = start({ backend, threads: 256 }, ["--disable-wasm-trap-handler"], limit(3));
  expect(outcome).toMatchObject({ name: backend, sum: 1e6 });
  expect(outcome.threads).toBeLessThan(16);
});

test("WebAssembly says what to do when V8 cannot reserve its memory", () => {
  expect(start({ backend: "wasm" }, [], limit(3))).toEqual({
    code: "RESOURCE_EXHAUSTED",
    message: expect.stringMatching(/ulimit -v.*--disable-wasm-trap-handler/),
  });
});
