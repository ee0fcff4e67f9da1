/** WGSL for a window that slides over an image. Places and sizes are vectors: depth, height, width. */

import { WINDOW } from "@tfn/cpu";

export type WindowFields = Readonly<Record<keyof typeof WINDOW, number>>;

export const WINDOW_INTEGERS: readonly string[] = Object.keys(WINDOW);

const vector = (name: string): string =>
  `fn ${name}s() -> vec3i { return vec3i(p.${name}D, p.${name}H, p.${name}W); }`;

export const WINDOW_FUNCTIONS = /* wgsl */ `
${["in", "out", "size", "stride", "dilation", "pad"].map(vector).join("\n")}
struct Pixel { image: i32, place: vec3i }
fn pixel_of(index: i32, extent: vec3i) -> Pixel {
  let line = over(index, extent.z);
  let plane = over(line, extent.y);
  let image = over(plane, extent.x);
  return Pixel(image, vec3i(plane, line, index) - vec3i(image, plane, line) * extent);
}
// Negative outside the image.
fn index_of(image: i32, place: vec3i, extent: vec3i) -> i32 {
  let index = ((image * extent.x + place.x) * extent.y + place.y) * extent.z + place.z;
  return select(-1, index, all(vec3u(place) < vec3u(extent)));
}
fn tap_of(index: i32) -> vec3i {
  let line = over(index, p.sizeW);
  let plane = over(line, p.sizeH);
  return vec3i(plane, line - plane * p.sizeH, index - line * p.sizeW);
}
// The input pixel that a tap of an output pixel's window lies on.
fn input_under(pixel: Pixel, tap: vec3i) -> i32 {
  return index_of(pixel.image, pixel.place * strides() - pads() + tap * dilations(), ins());
}
// The output pixel that has this tap on an input pixel.
fn output_over(pixel: Pixel, tap: vec3i) -> i32 {
  let reach = pixel.place + pads() - tap * dilations();
  let place = vec3i(vec3u(reach) / vec3u(strides()));
  return select(-1, index_of(pixel.image, place, outs()), all(reach >= vec3i()) && all(place * strides() == reach));
}`;

export const inputPixelsOf = ({ images, inD, inH, inW }: WindowFields): number =>
  images * inD * inH * inW;

export const outputPixelsOf = ({ images, outD, outH, outW }: WindowFields): number =>
  images * outD * outH * outW;

export const tapsOf = ({ sizeD, sizeH, sizeW }: WindowFields): number => sizeD * sizeH * sizeW;
