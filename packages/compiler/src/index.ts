export { Compiler } from "./compiler.ts";
export { type CommandList, type Commands, type Device, type Fault, NO_BUFFER } from "./device.ts";
export type { Fallback } from "./fallback.ts";
export type { Target } from "./ir.ts";
export { profileKernels } from "./profile.ts";
export { routeOf } from "./routes.ts";
