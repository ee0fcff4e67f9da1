/** What `npm run pack` writes, as package managers, Node and TypeScript see it. */
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { expectRight, MODEL_FOLDERS } from "../hosts/models.ts";
import {
  NODE_VERSIONS,
  NPM_INSTALL,
  newProject,
  node,
  ROOT,
  reportOf,
  run,
  tarballs,
  tool,
} from "../hosts/project.ts";

const project = inject("project");
const PLATFORM = "@tfn/native-linux-x64";
const LIBRARY = "@tfn/libtensorflow-linux-x64";

describe.each(["npm", "pnpm"])("installed by %s", (manager) => {
  const folder = join(inject("scratch"), manager);
  beforeAll(async () => {
    if (folder === project) return;
    cpSync(join(ROOT, "dist/pnpm-workspace.yaml"), join(newProject(folder), "pnpm-workspace.yaml"));
    // Only tfn, so that anything which it fails to declare is missing.
    const tfn = tarballs().find((path) => /^tfn-\d/.test(basename(path)));
    const store = `--store-dir=${join(inject("scratch"), "pnpm-store")}`;
    await run(folder, "pnpm", "add", "--ignore-scripts", store, tfn);
  });

  test.each(NODE_VERSIONS)("both backends run on Node %i", async (version) => {
    const command = [node(version), "main.js"];
    expectRight(await reportOf(folder, command), { name: "native" });
    const wasm = await reportOf(folder, command, { backend: "wasm", threads: 2 });
    expectRight(wasm, { name: "wasm", threads: 2 });
  });

  test("the command line runs", async () => {
    const model = join(MODEL_FOLDERS.fixtures, "convolutional/saved_model");
    const { stdout } = await run(folder, join(folder, "node_modules/.bin/tfn"), "inspect", model);
    expect(stdout).toContain("output_0");
  });
});

test.each(NODE_VERSIONS)("import and require share one instance on Node %i", async (version) => {
  const script = `const required = require("tfn");
    import("tfn").then(async (imported) => {
      await imported.init({ backend: "wasm" });
      const sum = required.add(imported.tensor([1, 2]), 1);
      console.log(required === imported, sum instanceof require("@tfn/core").Tensor, sum.arraySync());
    });`;
  expect((await run(project, node(version), "-e", script)).stdout).toBe("true true [ 2, 3 ]\n");
});

describe("without libtensorflow", () => {
  const folder = join(inject("scratch"), "small");
  beforeAll(async () => {
    const wanted = tarballs().filter((path) => !/libtensorflow|tfjs/.test(basename(path)));
    await run(newProject(folder), "npm", ...NPM_INSTALL, ...wanted);
  });

  test("everything takes under 40 MB", async () => {
    const { stdout } = await run(folder, "du", "--summarize", "--bytes", "node_modules");
    expect(Number.parseInt(stdout, 10)).toBeLessThan(40e6);
  });

  test("the native backend runs, and names the package for the rest", async () => {
    const command = [node(20), "main.js"];
    expectRight(await reportOf(folder, command), { name: "native" });
    const { error } = await reportOf(folder, command, { engine: "libtensorflow" });
    expect(error.message).toContain(`npm install ${LIBRARY}`);
  });
});

test("a CPU without AVX gets the SSE4 kernels", async () => {
  const command = ["qemu-x86_64", "-cpu", "Nehalem", node(24), "main.js"];
  expectRight(await reportOf(project, command, { threads: 1 }), { name: "native", simd: "sse4" });
});

describe("where the native backend cannot start", () => {
  const folder = join(inject("scratch"), "unfit");
  const platform = join(folder, "node_modules", PLATFORM);
  const copy = (path) =>
    cpSync(join(project, "node_modules", PLATFORM, path), join(platform, path));
  beforeAll(() => {
    const filter = (path) => ![PLATFORM, LIBRARY, "@tensorflow"].some((end) => path.endsWith(end));
    const modules = join(newProject(folder), "node_modules");
    cpSync(join(project, "node_modules"), modules, { recursive: true, filter });
  });

  // Each adds to the one before.
  test.each([
    ["no platform package", () => {}, /native-linux-x64 is not installed/],

    [
      "an addon for another system",
      () => {
        ["package.json", "dist/tfn.node"].forEach(copy);
        writeFileSync(join(platform, "dist/tfn.node"), "MZ".repeat(100));
      },
      /invalid ELF header/,
    ],
  ])("%s", async (_, change, reason) => {
    change();
    const command = [node(20), "main.js"];
    const fallbackReason = expect.stringMatching(reason);
    expectRight(await reportOf(folder, command), { name: "wasm", fallbackReason });
    const { error } = await reportOf(folder, command, { backend: "native" });
    expect(error).toEqual({ code: "BACKEND_UNAVAILABLE", message: fallbackReason });
  });
});

test("the addon is optional, and libtensorflow carries its licences", () => {
  const read = (path) => readFileSync(join(project, "node_modules", path), "utf8");
  expect(JSON.parse(read("@tfn/native/package.json")).optionalDependencies).toHaveProperty([
    PLATFORM,
  ]);
  const { os, cpu, libc } = JSON.parse(read(`${PLATFORM}/package.json`));
  expect([os, cpu, libc]).toEqual([["linux"], ["x64"], ["glibc"]]);
  const licences = readdirSync(join(project, "node_modules", LIBRARY, "licenses"));
  expect(licences).toEqual(expect.arrayContaining(["libtensorflow", "openssl", "libstdcxx"]));
  for (const name of licences) expect(read(`${LIBRARY}/NOTICE.md`)).toContain(`| ${name} |`);
});

const libraries = tarballs().filter((path) => !path.includes("-linux-"));
test.each(libraries.map((path) => [basename(path), path]))(
  "%s passes publint and are-the-types-wrong",
  async (_, path) => {
    expect((await run(ROOT, tool("publint"), "run", path, "--strict")).stdout).not.toMatch(
      /error/i,
    );
    const flags = ["--profile=esm-only", "--no-definitely-typed", "--format=json"];
    await run(
      ROOT,
      tool("attw"),
      path,
      ...flags,
      "--exclude-entrypoints",
      "browser-worker",
      "image-worker",
    );
  },
);

test.each([
  ["an ES module for Node", "mts", "--module", "node20"],
  ["CommonJS", "cts", "--module", "node20"],
  ["a page", "ts", "--module", "preserve", "--customConditions", "browser"],
])("TypeScript checks %s against the declarations", async (_, extension, ...flags) => {
  const source = `import * as tfn from "tfn";
    type IsAny<T> = 0 extends 1 & T ? true : false;
    export async function run(): Promise<tfn.Tensor> {
      using model = await tfn.loadModel("model");
      using sum = tfn.add(tfn.tensor([1]), 1);
      const typed: IsAny<typeof model | typeof sum> = false;
      return (await model.run({ sum })).y;
    }`;
  writeFileSync(join(project, `typed.${extension}`), source);
  const { stdout } = await run(
    project,
    "tsc",
    "--noEmit",
    "--strict",
    ...flags,
    `typed.${extension}`,
  );
  expect(stdout).toBe("");
});
