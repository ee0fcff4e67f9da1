import { runInNewContext } from "node:vm";
import { checkOptions, nearestName, type OptionNames, refuseName } from "@tfn/core/internal";
import { describe, expect, it } from "vitest";

interface Options {
  readonly threads?: number;
  readonly antialias?: boolean;
}
const NAMES: OptionNames<Options> = { threads: true, antialias: true };
const check = (given: unknown) => checkOptions("start", given as Options | undefined, NAMES);

describe("checkOptions", () => {
  it("returns objects of options, however they were made", () => {
    class Settings {
      threads = 2;
    }
    const bare = Object.assign(Object.create(null), { threads: 2 });
    const foreign = runInNewContext("({ threads: 2 })");
    for (const given of [undefined, {}, { threads: undefined }, new Settings(), bare, foreign]) {
      expect(check(given)).toBe(given);
    }
  });

  it("names the stray option, the nearest one, and all of them", () => {
    expect(() => check({ thread: 1 })).toThrow(
      'start has no option "thread". Did you mean "threads"? Its options: threads, antialias.',
    );
    expect(() => check({ toString: 1 })).toThrow('no option "toString". Its options');
    expect(() => check(Object.create({ thread: 1 }))).toThrow('no option "thread"');
  });

  it.each([
    [3, "3"],
    [null, "null"],
    [false, "false"],
    ["fast", '"fast"'],
    [[], "an instance of Array"],
    [new Map(), "an instance of Map"],
    [AbortSignal.abort(), "an instance of AbortSignal"],
    [() => 1, "an instance of Function"],
  ])("refuses %o in place of options", (given, found) => {
    expect(() => check(given)).toThrow(`{ threads, antialias }, but got ${found}.`);
  });

  it("has the compiler hold the names to the interface", () => {
    const given: Options = {};
    // @ts-expect-error: a name too few
    expect(checkOptions("start", given, { threads: true })).toBe(given);
    // @ts-expect-error: a name too many
    expect(checkOptions("start", given, { threads: 1, antialias: 1, other: 1 })).toBe(given);
  });
});

describe("the nearest name", () => {
  const names = ["mse", "mae", "axis", "antialias", "categoricalCrossentropy"];

  it.each([
    ["antiAlias", "antialias"],
    ["aixs", "axis"],
    ["MAE", "mae"],
    ["categorical_cross_entorpy", "categoricalCrossentropy"],
    ["x", undefined],
    ["dtype", undefined],
  ])("to %s is %s", (name, nearest) => {
    expect(nearestName(name, names)).toBe(nearest);
  });

  it("is offered for a name of any kind", () => {
    expect(() => refuseName("loss", "msee", ["mse", "mae"])).toThrow(
      'there is no loss "msee". Did you mean "mse"? Known: mse, mae.',
    );
  });
});
