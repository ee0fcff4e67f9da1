/** The specs of TF.js that fail on tfn, each with its reason. One that starts to pass fails the test. */
const POOL_OF_ONE =
  "Expects padding and strides to be ignored, which TF.js's cpu backend does whenever a window of 1 " +
  "happens to keep the shape.";

export const EXPECTED_FAILURES: Record<string, string> = {
  "tf.buffer string": "A string that was never set reads back as empty, and the spec wants null.",
  "avgPool3d x=[1,1,1,1,1] f=[1,1,3] s=1 p=valid":
    "A window larger than its input is refused, and the spec wants an empty result.",
  "avgPool gradient x=[3,3,1] f=[3,3] s=1 p=explicit":
    "The spec's gradient counts the padding, though the average does not. Ours is the average's own.",
  "conv2dTranspose input=8x8x8,output=4x4x8,f=8,s=1,inDepth=8,p=same vec4":
    "No convolution of stride 1 takes 4x4 to 8x8, so the shapes are refused.",
  "gather throws when index is out of bound": "It throws, in tfn's words.",
  "maxPoolWithArgmax [x=[1,3,3,1] f=[2,2] s=1 ignores NaNs":
    "A NaN at the start of a window is its maximum, as in TensorFlow.",
  "pool max x=[2,2,3] f=[1,1] s=2 p=1 fractional outputs default rounding": POOL_OF_ONE,
  "pool avg x=[2,2,3] f=[1,1] s=2 p=1 fractional outputs default rounding": POOL_OF_ONE,
  "unique 1d tensor with NaN and Infinity": "Each NaN differs from every other, as in TensorFlow.",
  "tan numbers exceed float32 precision":
    "Allows 0.001 on a result of 30144, which is less than one float32 step. We are one step off.",
  "exp int32":
    "Allows 0.001 on a result of 22026, which is less than one float32 step. We are one step off.",
};

const { "exp int32": _, ...ON_ANY_BACKEND } = EXPECTED_FAILURES;

export const EXPECTED_ON_WEBGPU: Record<string, string> = {
  ...ON_ANY_BACKEND,
  "nonMaxSuppression NonMaxSuppression Basic works when inputs are not explicitly initialized on the CPU":
    "It has to read its inputs at once. nonMaxSuppressionAsync works.",
};
