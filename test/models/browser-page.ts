import { init, loadModel } from "tfn";
import { type CaseFile, runCase } from "./case.ts";

export const start = () => init();

export function run(spec: CaseFile, caseUrl: string, modelUrl: string): Promise<string[]> {
  const read = async (file: string) => (await fetch(`${caseUrl}/${file}`)).bytes();
  return runCase(spec, modelUrl, read);
}

export async function runPicked(input: number[][]) {
  using model = await loadModel(document.querySelector("input")?.files as FileList);
  using result = Object.values(await model.run(input))[0];
  return result.arraySync();
}
