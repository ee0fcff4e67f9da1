/**
 * The packages, lowest first, and within each its folders. A file imports only from its own place
 * and from those before it, types included. "." stands for the files that lie in no folder.
 */
export const ORDER: Readonly<Record<string, readonly string[]>> = {
  core: [
    "support",
    "sizes",
    "tensor",
    "registry",
    "rules",
    "dispatch",
    "graph",
    "ops",
    "decompositions",
    "proto",
    "image",
    "host",
    "trace",
    "api",
    "autodiff",
    ".",
  ],
  models: ["model", "sources", "run", "formats", "precision", "save", "."],
  keras: ["train", "layers", "fit", "model", "hdf5", "formats", "save", "."],
  compiler: ["ir", "fused", "passes", "quantized", "schedule", "plan", "run", "."],
  cpu: [
    "lowering.ts",
    "commands",
    "movement",
    "elementwise",
    "dense",
    "quantized",
    "lowerings",
    ".",
  ],
  wasm: ["."],
  webgpu: ["shader", "kernels", "lowerings", "device", "."],
  media: ["."],
  data: ["pipeline", "sources", "."],
  native: ["traits.ts", "resources.ts", "guards", "."],
  tfn: [".", "cli"],
  tfjs: ["start-up.ts", "store.ts", "kernels", "node", "."],
};
