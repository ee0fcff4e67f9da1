/** Layers that Keras 3 has dropped. They are loaded, but not exported. */
export { syncBatchNormalization } from "./batch-normalization.ts";
export { cuDnnGru, cuDnnLstm } from "./cudnn.ts";
export { randomFourierFeatures } from "./fourier-features.ts";
export { locallyConnected1d, locallyConnected2d } from "./locally-connected.ts";
