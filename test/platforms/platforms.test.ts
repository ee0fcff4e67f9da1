/** The packed addons of other platforms, under emulation, with no libtensorflow. */
import { globSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, relative } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { NPM_INSTALL, newProject, ROOT, run, tarballs } from "../hosts/project.ts";
import { writeChecks } from "./checks.ts";

import { onArm, onWindows } from "./emulators.ts";

const PLATFORMS = ["linux-arm64", "win32-x64", "linux-x64-musl"];
const project = newProject(mkdtempSync(join(tmpdir(), "tfn-platforms-")));
afterAll(() => rmSync(project, { recursive: true }));
const packageOf = (platform: string) => join(project, `node_modules/@tfn/native-${platform}`);

beforeAll(async () => {
  await run(ROOT, "node", "tools/pack/main.ts", ...PLATFORMS);
  const libraries = tarballs().filter((path) => !/linux|tfjs/.test(relative(ROOT, path)));
  await run(project, "npm", ...NPM_INSTALL, "--omit=optional", ...libraries);
  for (const platform of PLATFORMS) {
    const [tarball] = globSync(join(ROOT, `dist/platforms/tfn-native-${platform}-[0-9]*.tgz`));
    mkdirSync(packageOf(platform));
    await run(packageOf(platform), "tar", "-xzf", tarball, "--strip-components=1");
  }
  await writeChecks(project);
});

/** Under Wine, Node cannot open a pipe as its standard streams, so they are files. */
async function printed(command: string[], name: string) {
  const log = join(project, `${name}.log`);
  await run(
    project,
    "sh",
    "-c",
    '"$@" >"$0" 2>"$0.errors" </dev/null || { cat "$0" "$0.errors"; exit 1; }',
    log,
    ...command,
  );
  return readFileSync(log, "utf8");
}

const ALL = ["conformance", "models", "saving", "worker"];

describe.concurrent.each([
  ["arm64, with the dot product", () => onArm("neoverse-n1"), ALL, /neon/],
  ["arm64, without", () => onArm("cortex-a72"), ["models"], /neon/],
  ["Windows", onWindows, ALL, /avx/],
])("%s", (name, start, parts, simd) => {
  let node: string[];
  beforeAll(async () => {
    node = await start();
  });

  test.for(parts)("%s", async (part, { expect }) => {
    const text = await printed([...node, "program.js", part], `${name} ${part}`);
    expect(JSON.parse(text)).toEqual({
      info: {
        name: "native",
        device: "cpu",
        threads: availableParallelism(),
        simd: expect.stringMatching(simd),
      },
      complaints: [],
    });
  });

  test("the command line", async ({ expect }) => {
    const model = "models/dense_exported/saved_model";
    const flags = ["run", model, "x=[[3,4]]", "--backend", "native", "--threads", "3"];
    const text = await printed([...node, "node_modules/tfn/dist/cli/main.js", ...flags], name);
    expect(JSON.parse(text).output_0.values).toEqual([[11.5]]);
  });
});

test("musl's loader finds all that the addon needs, but for what Node gives", async () => {
  const addon = join(packageOf("linux-x64-musl"), "dist/tfn.node");
  const { message } = await run(project, "/lib/ld-musl-x86_64.so.1", "--list", addon).catch(
    (error) => error,
  );
  const errors = message.split("\n").filter((line) => line.startsWith("Error"));
  expect(errors.length).toBeGreaterThan(0);
  expect(errors.filter((line) => !/: (napi|node_api)_\w+: symbol not found$/.test(line))).toEqual(
    [],
  );
});
