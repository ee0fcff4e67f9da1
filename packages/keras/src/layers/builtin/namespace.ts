/**
 * `tfn.layers`: Keras's built-in layers, named as in TF.js. Options are Keras's, in camelCase, and
 * every layer also takes `name`, `trainable`, `dtype` and `activityRegularizer`. Shapes are given
 * for the default `dataFormat`, "channels_last".
 *
 * @module
 */
export * from "./index.ts";
export * from "./lambda.ts";
export * from "./operation.ts";
