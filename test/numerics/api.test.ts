import * as tfn from "@tfn/core";
import { expect, test } from "vitest";
import { counting, onEachBackend } from "../api/backends.ts";

function check(make, shape, values) {
  tfn.tidy(() => {
    const x = make();
    expect(x.shape).toEqual(shape);
    expect([...x.dataSync()]).toEqual(values.map((value) => expect.closeTo(value, 4)));
  });
}

onEachBackend(() => {
  test("resizing takes an image with or without a batch", () => {
    check(() => tfn.image.resizeBilinear([[[0], [4]]], [1, 3], true), [1, 3, 1], [0, 2, 4]);
    check(() => tfn.image.resize([[[[0], [4]]]], [1, 4]), [1, 1, 4, 1], [0, 1, 3, 4]);
    for (const method of ["bilinear", "bicubic", "area", "lanczos3", "gaussian"]) {
      check(
        () => tfn.image.resize([[[0], [4]]], [1, 1], { method, antialias: true }),
        [1, 1, 1],
        [2],
      );
    }
  });

  test("no rotation and the identity transform return the image", () => {
    check(
      () => tfn.image.rotateWithOffset(counting(1, 2, 3, 1), 0),
      [1, 2, 3, 1],
      [0, 1, 2, 3, 4, 5],
    );
    const identity = [[1, 0, 0, 0, 1, 0, 0, 0]];
    check(
      () => tfn.image.transform(counting(2, 2, 1), identity, "bilinear"),
      [2, 2, 1],
      [0, 1, 2, 3],
    );
  });

  test("a quarter turn goes anticlockwise, and fills each channel", () => {
    const turned = () => tfn.image.rotateWithOffset(counting(2, 2, 2), Math.PI / 2, [8, 9]);
    check(turned, [2, 2, 2], [8, 9, 8, 9, 2, 3, 6, 7]);
  });

  test.each([NaN, Infinity, -1e30])("a transform of %d reads nothing outside the image", (wild) => {
    for (const mode of ["constant", "reflect", "wrap", "nearest"]) {
      const warped = () =>
        tfn.image.transform(tfn.ones([2, 2, 1]), [Array(8).fill(wild)], "nearest", mode, 1);
      check(warped, [2, 2, 1], [1, 1, 1, 1]);
    }
  });

  test("real transforms pad, cut and invert", () => {
    check(() => tfn.rfft([1, 1], 4), [3], [2, 0, 1, -1, 0, 0]);
    check(() => tfn.irfft(tfn.rfft([1, 2, 3, 4], 3), 3), [3], [1, 2, 3]);
  });

  test("frames and their spectra", () => {
    check(() => tfn.signal.frame([1, 2, 3], 2, 2, true, 9), [2, 2], [1, 2, 3, 9]);
    check(() => tfn.signal.frame([1], 2, 1), [0, 2], []);
    check(() => tfn.abs(tfn.signal.stft(tfn.ones([2, 5]), 4, 2)), [2, 1, 3], [2, 1, 0, 2, 1, 0]);
  });

  test("eigenvectors and singular vectors have settled signs", () => {
    const half = Math.SQRT1_2;
    const symmetric = [
      [2, 1],
      [1, 2],
    ];
    check(() => tfn.linalg.eigh(symmetric)[1], [2, 2], [half, half, -half, half]);
    check(() => tfn.linalg.svd(symmetric)[1], [2, 2], [half, half, half, -half]);
  });
});
