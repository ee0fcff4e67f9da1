import { expect, test } from "vitest";

/** `call` runs an export of sharing.ts, wherever the backend is. */
export function declareSharingTests(call) {
  test("short runs and synchronous calls pass endless runs, which reject at once when cancelled", async () => {
    expect(await call("passEndlessRuns")).toEqual({
      others: Array(4).fill("ran"),
      endless: Array(3).fill("CANCELLED"),
    });
  });

  test("runs that are interleaved give the bits that they give alone", async () => {
    expect(await call("interleave")).toBe(true);
  });

  test("a kernel that is paused midway gives the same bits", async () => {
    expect(await call("pauseWithinKernels")).toEqual([]);
  });

  test.each([2, 160])("a flood of runs of width %i does not starve a long one", async (width) => {
    expect(await call("flood", width)).toBe("ran");
  });

  test("equal runs go one after another, so those that wait hold no memory", async () => {
    const { order, resultsAlive } = await call("queueUp");
    expect(order).toEqual([...order.keys()]);
    expect(resultsAlive).toBeLessThanOrEqual(1);
  });
}
