/** What tfjs-node adds to TF.js, or changes in it. */
import * as tf from "@tensorflow/tfjs";
import { fileSystem } from "./file-system.ts";
import * as images from "./images.ts";
import { getMetaGraphsFromSavedModel, getNumOfSavedModels, loadSavedModel } from "./saved-model.ts";
import { summaryFileWriter, tensorBoard } from "./tensorboard.ts";

export const node = {
  ...images,
  getMetaGraphsFromSavedModel,
  getNumOfSavedModels,
  loadSavedModel,
  summaryFileWriter,
  tensorBoard,
};

const nodeHTTPRequest = (
  path: string,
  requestInit?: RequestInit,
  weightPathPrefix?: string,
): tf.io.IOHandler => tf.io.http(path, { requestInit, weightPathPrefix });

export const io: typeof tf.io & {
  fileSystem: typeof fileSystem;
  nodeHTTPRequest: typeof nodeHTTPRequest;
} = { ...tf.io, fileSystem, nodeHTTPRequest };

/** Libraries look for "tfjs-node" here to learn whether they have its functions. */
export const version: typeof tf.version & { "tfjs-node": string } = {
  ...tf.version,
  "tfjs-node": tf.version.tfjs,
};
