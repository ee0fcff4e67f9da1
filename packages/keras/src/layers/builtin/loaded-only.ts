/** Preprocessing layers that files may hold, and that `tfn.layers` leaves out. */
export { randomHeight, randomWidth } from "./distortion.ts";
export { maxNumBoundingBoxes } from "./numeric.ts";
