export type { NativeOptions } from "./addon.ts";
export { createNativeBackend } from "./backend.ts";
