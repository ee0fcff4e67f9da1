import * as tfn from "tfn";
import { beforeAll, describe, expect, test } from "vitest";

describe.each(["wasm", "native"] as const)("%s", (backend) => {
  beforeAll(() => tfn.init({ backend }));

  test("a tensor filled in place starts as zeros, and ops see what was written", () => {
    using made = tfn.tensorInPlace([2, 2], "int32", (values) => values.set([7, 8], 1));
    using doubled = tfn.add(made, made);
    expect(tfn.withData(doubled, (values) => [...values])).toEqual([0, 14, 16, 0]);
  });

  test("a tensor may be disposed while its memory is lent", () => {
    const lent = tfn.range(0, 1000);
    const last = tfn.withData(lent, (values) => {
      lent.dispose();
      return values[999];
    });
    expect(last).toBe(999);
  });

  test("a callback that throws or is async leaks nothing", () => {
    const before = tfn.memory();
    const fail = () => {
      throw new RangeError("mine");
    };
    expect(() => tfn.tensorInPlace([3], "float32", fail)).toThrow(RangeError);
    expect(() => tfn.tensorInPlace([3], "float32", async () => {})).toThrow(/cannot be async/);
    expect(() => tfn.tensorInPlace([3], "string", () => {})).toThrow(/only numeric/);
    expect(tfn.memory()).toEqual(before);
  });
});
