import { expect, test } from "vitest";
import { offsetsOf } from "../../packages/keras/src/hdf5/file.ts";

test("an HDF5 signature is found once at any offset, up to the file's end", () => {
  for (let offset = 0; offset < 12; offset++) {
    const bytes = new TextEncoder().encode(`${"T".repeat(offset)}TREE\x01TREE.TREE\x01`);
    expect(offsetsOf("TREE\x01", bytes)).toEqual([offset, offset + 10]);
  }
});
