/** @tfn/tfjs under tfjs-node's name, installed in the ways that docs/migrating-from-tfjs.md gives. */
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { afterAll, expect, inject, test } from "vitest";
import { NODE_VERSIONS, NPM_INSTALL, node, run, tarballs } from "../hosts/project.ts";
import { serveRegistry } from "./registry.ts";

const NAME = "@tensorflow/tfjs-node";
const ALIAS = "npm:@tfn/tfjs";
const scratch = join(inject("scratch"), "tfjs");

function write(folder: string, files: Record<string, unknown>): string {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === "string" ? content : JSON.stringify(content),
    );
  }
  return folder;
}

/** A CommonJS library that asks for tfjs-node in `field` of its manifest, or in none. */
async function library(name: string, field?: string): Promise<string> {
  const folder = write(join(scratch, name), {
    "package/package.json": {
      name: `@tfn/${name}`,
      version: "1.0.0",
      ...(field && { [field]: { [NAME]: "^4.10.0" } }),
    },
    "package/index.js": `const tf = require("${NAME}");
      exports.tf = tf;
      exports.brightness = (png) => tf.tidy(() => tf.node.decodeImage(png).mean());`,
  });
  await run(folder, "tar", "-czf", `${name}.tgz`, "package");
  return join(folder, `${name}.tgz`);
}

const libraries = await Promise.all([
  library("undeclared"),
  library("dependent", "dependencies"),
  library("peer", "peerDependencies"),
]);
const registry = await serveRegistry([...tarballs(), ...libraries]);
afterAll(registry.close);

/** Only a scope can have a registry of its own, so the one package outside ours is named by file. */
const tfn = `file:${tarballs().find((path) => /^tfn-\d/.test(basename(path)))}`;

const programOf = (name: string) => `import * as tf from "@tensorflow/tfjs";
  import library from "@tfn/${name}";
  const png = await library.tf.node.encodePng(tf.fill([2, 2, 3], 7, "int32"));
  const model = tf.sequential({ layers: [tf.layers.dense({ units: 1, inputShape: [1] })] });
  await model.save("file://model");
  const loaded = await library.tf.loadLayersModel("file://model/model.json");
  const brightness = library.brightness(png);
  console.log(JSON.stringify({
    backend: tf.getBackend(),
    isOneTfjs: brightness instanceof tf.Tensor && loaded instanceof tf.LayersModel,
    brightness: brightness.arraySync(),
    engine: (await library.tf.init({ backend: "native" })).name,
  }));`;

const SET_UPS = [
  ["npm", "an alias", "undeclared", { [NAME]: ALIAS }, {}],
  ["npm", "an override", "dependent", {}, { [NAME]: ALIAS }],
  ["npm", "an alias and an override", "peer", { [NAME]: ALIAS }, { [NAME]: ALIAS }],
  ["pnpm", "an override", "dependent", {}, { [NAME]: ALIAS }],
  ["pnpm", "an alias and an override", "peer", { [NAME]: ALIAS }, { [NAME]: ALIAS }],
] as const;

test.each(SET_UPS)("%s: %s serves the %s library", async (manager, _, name, alias, overrides) => {
  const dependencies = { ...alias, [`@tfn/${name}`]: "1.0.0", "@tensorflow/tfjs": "4.22.0", tfn };
  const folder = write(join(scratch, `${manager}-${name}`), {
    "package.json": { private: true, type: "module", dependencies, overrides },
    "pnpm-workspace.yaml": { overrides: { ...overrides, tfn } },
    ".npmrc": `@tfn:registry=${registry.origin}\n`,
    "main.js": programOf(name),
  });
  const store = `--store-dir=${join(inject("scratch"), "pnpm-store")}`;
  if (manager === "npm") await run(folder, "npm", ...NPM_INSTALL);
  else await run(folder, "pnpm", "install", "--ignore-scripts", store);

  for (const version of NODE_VERSIONS) {
    const { stdout, stderr } = await run(folder, node(version), "main.js");
    const wanted = { backend: "tfn", isOneTfjs: true, brightness: 7, engine: "native" };
    expect(stdout, `Node ${version}`).toBe(`${JSON.stringify(wanted)}\n`);
    expect(stderr, `Node ${version}`).toBe("");
  }
});

test.each([
  ["an ES module", "mts", "--module", "node20"],
  ["CommonJS", "cts", "--module", "node20"],
])("TypeScript checks %s that imports tfjs-node's name", async (_, extension, ...flags) => {
  const source = `import * as tf from "${NAME}";
    type IsAny<T> = 0 extends 1 & T ? true : false;
    const image: tf.Tensor3D = tf.node.decodePng(new Uint8Array());
    export const typed: IsAny<typeof tf.node.decodePng | typeof image> = false;`;
  const folder = write(join(scratch, "npm-undeclared"), { [`typed.${extension}`]: source });
  const strict = ["--noEmit", "--strict", "--skipLibCheck"];
  expect((await run(folder, "tsc", ...strict, ...flags, `typed.${extension}`)).stdout).toBe("");
});
