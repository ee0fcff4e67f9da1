/** What the kit runs: `run [conformance] [WORK...]`. By default, everything. */
import { readFileSync } from "node:fs";
import { deserialize } from "node:v8";
import { type Backend, setBackend } from "@tfn/core/internal";
import { createWasmBackend } from "@tfn/wasm";
import { createWebgpuBackend } from "@tfn/webgpu";
import type { Answers } from "../../test/conformance/answers.ts";
import { preloadKernels } from "../../test/conformance/check.ts";
import { checkOnGpu } from "../../test/webgpu/conformance.ts";
import { race } from "./benchmark.ts";
import { startTfjs } from "./libraries.ts";
import { WORKS } from "./works.ts";

function fail(line: string): void {
  console.log(line);
  process.exitCode = 1;
}

async function checkCases(): Promise<void> {
  await preloadKernels();
  const answers: Answers = deserialize(readFileSync(new URL("answers.bin", import.meta.url)));
  let [checked, failed] = [0, 0];
  for (const [family, lists] of Object.entries(answers)) {
    const { cases } = await import(`../../test/conformance/cases/${family}.ts`);
    for (const [index, list] of lists.entries()) {
      if (cases[index].knownGap) continue;
      const complaints = await checkOnGpu(cases[index], list);
      complaints.forEach(fail);
      checked += Number(list.length > 0);
      failed += Number(complaints.length > 0);
    }
  }
  console.log(`\nConformance: ${checked - failed} of ${checked} cases pass.`);
}

async function benchmark(names: readonly string[], gpu: Backend): Promise<void> {
  const tfjs = await startTfjs();
  console.log("\n| Work | tfn, ms | TF.js, ms | Ratio | tfn, first call | TF.js, first call |");
  console.log("| --- | ---: | ---: | ---: | ---: | ---: |");
  for (const name of names) {
    try {
      const [own, peer] = await race(name, gpu, tfjs);
      const figures = [own.ms, peer.ms, peer.ms / own.ms, own.firstMs, peer.firstMs];
      console.log(`| ${name} | ${figures.map((each) => each.toFixed(2)).join(" | ")} |`);
    } catch (error) {
      fail(`| ${name} | ${(error as Error).message} |`);
    }
  }
}

const PARTS = ["conformance", ...Object.keys(WORKS)];
const asked = process.argv.length > 2 ? process.argv.slice(2) : PARTS;
const unknown = asked.find((part) => !PARTS.includes(part));
if (unknown) {
  console.error(`The kit has no "${unknown}". It has ${PARTS.join(", ")}.`);
  process.exit(2);
}

const gpu = await createWebgpuBackend(createWasmBackend({ threads: 1 }));
setBackend(gpu);
console.log(`Adapter: ${gpu.info.adapter}`);
if (gpu.info.isSoftware) console.log("It is software, so its times say nothing about a GPU.");
if (asked.includes("conformance")) await checkCases();
const works = asked.filter((part) => part in WORKS);
if (works.length > 0) await benchmark(works, gpu);
// TF.js's device would keep the process alive.
process.exit();
