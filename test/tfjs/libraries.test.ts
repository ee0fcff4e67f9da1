/** Libraries that were written for TF.js, unmodified, with this package standing in for tfjs-node. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import * as tf from "@tfn/tfjs";
import { expect, test } from "vitest";
import { expectClose, onCpu } from "./support.ts";

const FOLDER = join(import.meta.dirname, "../../.toolchain/tfjs-libraries");
const ALIAS = join(FOLDER, "node_modules/@tensorflow/tfjs-node");
const FACE_API = join(FOLDER, "node_modules/@vladmandic/face-api");
const dependencies = {
  "@upscalerjs/default-model": "1.0.0",
  "@vladmandic/face-api": "1.7.15",
  nsfwjs: "4.3.0",
  upscaler: "1.0.0",
};

if (!existsSync(ALIAS)) {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, "package.json"), JSON.stringify({ private: true, dependencies }));
  const flags = ["--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--silent"];
  execFileSync("npm", ["install", ...flags], { cwd: FOLDER });
  mkdirSync(join(ALIAS, ".."), { recursive: true });
  symlinkSync(join(import.meta.dirname, "../../packages/tfjs"), ALIAS);
}
const require = createRequire(`${FOLDER}/`);

/** Decoded once, because the two backends' JPEG decoders round differently. */
const pixels = tf.node.decodeJpeg(readFileSync(join(FACE_API, "demo/sample1.jpg")));
const photo = (side: number) => tf.image.resizeBilinear(pixels, [side, side * 1.5]).round();
const [large, small] = [photo(400), photo(16)];

/** Each loads its models, and gives a function that gives figures of about 1. */
const PROGRAMS = {
  async "face-api"() {
    const faceApi = require("@vladmandic/face-api");
    const { tinyFaceDetector, faceLandmark68TinyNet, faceExpressionNet } = faceApi.nets;
    for (const net of [tinyFaceDetector, faceLandmark68TinyNet, faceExpressionNet])
      await net.loadFromDisk(join(FACE_API, "model"));
    const options = new faceApi.TinyFaceDetectorOptions({ inputSize: 224, scoreThreshold: 0.3 });
    return async () => {
      const { detection, landmarks, expressions } = await faceApi
        .detectSingleFace(large, options)
        .withFaceLandmarks(true)
        .withFaceExpressions();
      const points = landmarks.positions.flatMap(({ x, y }) => [x / 400, y / 400]);
      return [detection.score, ...points, ...Object.values(expressions)];
    };
  },
  async nsfwjs() {
    const model = await require("nsfwjs").load("MobileNetV2");
    return async () => (await model.classify(large)).map(({ probability }) => probability);
  },
  async upscaler() {
    const upscaler = new (require("upscaler/node"))();
    return async () => {
      const upscaled = await upscaler.upscale(small, { output: "tensor" });
      expect(upscaled.shape).toEqual([32, 48, 3]);
      return upscaled.div(255).dataSync();
    };
  },
};

test.each(Object.keys(PROGRAMS))("%s gives on both backends what it gives on cpu", async (name) => {
  const run = await PROGRAMS[name]();
  const wanted = await onCpu(run);
  for (const backend of ["wasm", "native"] as const) {
    await tf.init({ backend });
    expectClose(await run(), wanted, 1e-4);
  }
});
