export { Compiler } from "./compiler.ts";
export type { CommandList, Device, Fault } from "./device.ts";
export type { Target } from "./ir.ts";
export { type ProfileEvent, profileKernels } from "./profile.ts";
