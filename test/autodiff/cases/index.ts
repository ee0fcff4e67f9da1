/**
 * One or more uses of every op in the gradient table. They are checked against finite differences,
 * and against what tools/fixtures/gradients.py got from Python TensorFlow for the same inputs.
 */
import "./elementwise.ts";
import "./reductions.ts";
import "./movement.ts";
import "./products.ts";
import "./windows.ts";
import "./normalization.ts";
import "./images.ts";
import "./spectral.ts";
import "./linalg.ts";
import "./rare.ts";

export { cases } from "./declare.ts";
