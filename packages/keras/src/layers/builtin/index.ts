/** The built-in layers. `operation` is apart, so that a file that calls no function loads no table of them. */
export { activation, elu, leakyReLU, prelu, reLU, softmax } from "./activation.ts";
export * from "./attention.ts";
export * from "./audio.ts";
export {
  randomCrop,
  randomErasing,
  randomFlip,
  randomRotation,
  randomShear,
  randomTranslation,
  randomZoom,
} from "./augmentation.ts";
export { batchNormalization } from "./batch-normalization.ts";
export { gruCell, lstmCell, simpleRNNCell, stackedRNNCells } from "./cells.ts";
export * from "./color-augmentation.ts";
export * from "./contrast.ts";
export {
  conv1d,
  conv1dTranspose,
  conv2d,
  conv2dTranspose,
  conv3d,
  conv3dTranspose,
  depthwiseConv1d,
  depthwiseConv2d,
  separableConv1d,
  separableConv2d,
} from "./convolution.ts";
export { dense, einsumDense, embedding, identity, masking, reversibleEmbedding } from "./core.ts";
export { randomElasticTransform, randomPerspective } from "./distortion.ts";
export { categoryEncoding, discretization, hashedCrossing, hashing } from "./encoding.ts";
export * from "./merging.ts";
export * from "./mixing.ts";
export {
  groupNormalization,
  layerNormalization,
  rmsNormalization,
  unitNormalization,
} from "./normalization.ts";
export { centerCrop, normalization, rescaling } from "./numeric.ts";
export {
  adaptiveAveragePooling1d,
  adaptiveAveragePooling2d,
  adaptiveAveragePooling3d,
  adaptiveMaxPooling1d,
  adaptiveMaxPooling2d,
  adaptiveMaxPooling3d,
  averagePooling1d,
  averagePooling2d,
  averagePooling3d,
  globalAveragePooling1d,
  globalAveragePooling2d,
  globalAveragePooling3d,
  globalMaxPooling1d,
  globalMaxPooling2d,
  globalMaxPooling3d,
  maxPooling1d,
  maxPooling2d,
  maxPooling3d,
} from "./pooling.ts";
export { convLstm1d, convLstm2d, convLstm3d, gru, lstm, rnn, simpleRNN } from "./recurrent.ts";
export {
  activityRegularization,
  alphaDropout,
  dropout,
  gaussianDropout,
  gaussianNoise,
  spatialDropout1d,
  spatialDropout2d,
  spatialDropout3d,
} from "./regularization.ts";
export * from "./reshaping.ts";
export * from "./resizing.ts";
export * from "./text.ts";
export * from "./wrappers.ts";
