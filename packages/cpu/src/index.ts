export type { Cpu, Processor } from "./lowering.ts";
export { cpuTarget } from "./target.ts";
