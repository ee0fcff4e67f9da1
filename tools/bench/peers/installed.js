import { createRequire } from "node:module";

/** Loads a peer from the benchmark's folder, which is the working directory. */
export const requirePeer = createRequire(`${process.cwd()}/`);
