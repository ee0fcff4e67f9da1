import { requirePeer } from "./installed.js";
import { ortPeer } from "./ort.js";

export const open = ({ threads }) => ({
  prepare: ortPeer(requirePeer("onnxruntime-node"), {
    executionProviders: ["cpu"],
    intraOpNumThreads: threads,
    interOpNumThreads: 1,
  }),
});
