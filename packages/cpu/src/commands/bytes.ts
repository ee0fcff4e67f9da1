import { defineCommand } from "./schema.ts";

export const COPY_BYTES = defineCommand("CopyBytes", { from: "in", to: "out", byteCount: "u32" });
