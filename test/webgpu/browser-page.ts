/** The page's half of browser.test.ts. */
import { init } from "tfn";
import { preloadKernels } from "../conformance/check.ts";
import { runCase } from "../models/case.ts";
import { checkOnGpu } from "./conformance.ts";

export async function start(backend) {
  await preloadKernels();
  return init({ backend });
}

export async function checkCases(family: string, sample) {
  const { cases } = await import(`../conformance/cases/${family}.ts`);
  const complaints = [];
  for (const [index, answers] of sample)
    complaints.push(...(await checkOnGpu(cases[index], answers)));
  return complaints;
}

export const runModel = (spec, folder: string, url: string) =>
  runCase(spec, url, async (file) => (await fetch(`${folder}/${file}`)).bytes());
