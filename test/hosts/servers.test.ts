/** The installed package in the hosts that have no page. */
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, inject, test } from "vitest";
import { CASES, expectRight } from "./models.ts";
import { binary, newProject, node, reportOf, run, tool } from "./project.ts";
import { serveSite } from "./server.ts";

const project = inject("project");
const WASM = { name: "wasm", threads: 2 };

test.each([
  ["Bun", "@oven/*/bin/bun", "--no-install"],
  ["Deno", "@deno/*/deno", "run", "--allow-all"],
])("%s runs both backends", async (_, pattern, ...flags) => {
  const command = [binary(pattern), ...flags, "main.js"];
  expectRight(await reportOf(project, command), { name: "native" });
  expectRight(await reportOf(project, command, { backend: "wasm", threads: 2 }), WASM);
});

test("Deno without leave to load addons uses WASM, and says why", async () => {
  const command = [binary("@deno/*/deno"), "run", "--allow-all", "--deny-ffi", "main.js"];
  const report = await reportOf(project, command, { threads: 2 });
  expectRight(report, { ...WASM, fallbackReason: expect.stringMatching(/ffi/) });
});

test("Node with addons disabled uses WASM, and says why", async () => {
  const report = await reportOf(project, [node(24), "--no-addons", "main.js"], { threads: 2 });
  expectRight(report, { ...WASM, fallbackReason: expect.stringMatching(/addons is disabled/) });
});

const withEsbuild = (format, file) => async (folder) => {
  const options = { bundle: true, minify: true, platform: "node", logLevel: "error", format };
  await build({ ...options, entryPoints: [join(project, "main.js")], outfile: join(folder, file) });
  return file;
};

const NODE_BUNDLERS = {
  "esbuild, CommonJS": withEsbuild("cjs", "main.cjs"),
  "esbuild, ESM": withEsbuild("esm", "main.mjs"),
  async webpack(folder) {
    const flags = ["--mode=production", "--target=node20", "--output-path", folder];
    await run(project, tool("webpack"), "./main.js", ...flags);
    writeFileSync(join(folder, "package.json"), "{}");
    return "main.js";
  },
};

test.each(Object.keys(NODE_BUNDLERS))("a bundle for Node: %s", async (name) => {
  const folder = join(project, "bundles", name);
  const command = [node(24), await NODE_BUNDLERS[name](folder)];
  expectRight(await reportOf(folder, command), { name: "native" });
  // Away from node_modules, as when only the bundle is deployed.
  const alone = join(inject("scratch"), "alone", name);
  cpSync(folder, alone, { recursive: true });
  expectRight(await reportOf(alone, command, { backend: "wasm", threads: 2 }), WASM);
});

test("workerd runs a precompiled module", async () => {
  const folder = newProject(join(project, "workerd"));
  await build({
    entryPoints: [join(folder, "workerd.js")],
    outdir: join(folder, "out"),
    bundle: true,
    minify: true,
    format: "esm",
    // As Wrangler bundles.
    conditions: ["workerd", "worker", "browser"],
    loader: { ".wasm": "copy" },
  });
  const wasm = readdirSync(join(folder, "out")).find((file) => file.endsWith(".wasm"));
  // The JPEG decoder would have to be compiled.
  const cases = Object.values(CASES).filter((each) => each !== CASES.jpeg);
  using site = await serveSite({ cases });
  writeFileSync(
    join(folder, "out/config.capnp"),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (services = [
      (name = "main", worker = (
        modules = [(name = "main.js", esModule = embed "workerd.js"), (name = "${wasm}", wasm = embed "${wasm}")],
        globalOutbound = "models",
        compatibilityDate = "2026-01-01")),
      (name = "models", external = (address = "${new URL(site.origin).host}", http = ())),
    ]);`,
  );
  const workerd = binary("@cloudflare/*/bin/workerd");
  const { stdout, stderr } = await run(join(folder, "out"), workerd, "test", "config.capnp");
  const [report] = /\{"(backend|error)".*\}/.exec(stdout + stderr);
  expectRight(JSON.parse(report), { name: "wasm", threads: 1, simd: "simd" }, cases);
});
