import { timed, timedAsync, WHOLE_GRAPH } from "@tfn/core/internal";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { fixture, onBothBackends } from "../models/support.ts";

const opsOf = ({ ops }) => ops.map(({ engine, op }) => `${engine} ${op}`);

onBothBackends((backend) => {
  const outside = backend === "native" ? "libtensorflow" : "host";

  test("a compiled graph's time is split among kernels, other ops and the rest", async () => {
    using x = tfn.ones([64, 64]);
    const work = tfn.jit((x) => tfn.raw.AsString({ input: tfn.matMul(x, x) }));
    tfn.dispose(await work.run([x]));
    const profile = await tfn.profile(() => work.run([x]));
    work.dispose();
    using result = profile.result;
    expect(result.dataSync()[0]).toBe("64.000000");
    expect(opsOf(profile)).toContain(`${outside} AsString`);
    expect(opsOf(profile).join()).toMatch(/kernel Linear/);
    const sum = profile.ops.reduce((total, { totalMs }) => total + totalMs, profile.otherMs);
    expect(sum).toBeCloseTo(profile.totalMs, 6);
  });

  test("an op that calls others is charged only for its own time", async () => {
    const { ops, events, totalMs } = await tfn.profile(() =>
      tfn.raw.Cross({ a: [1, 2, 3], b: [4, 5, 6] }).dispose(),
    );
    const [outer, ...inner] = events;
    expect(outer.op).toBe("Cross");
    expect(inner.length > 0).toBe(backend === "wasm");
    const innerMs = inner.reduce((total, { selfMs }) => total + selfMs, 0);
    expect(outer.selfMs + innerMs).toBeCloseTo(outer.durationMs, 6);
    expect(ops.reduce((total, op) => total + op.totalMs, 0)).toBeLessThan(totalMs);
  });

  test("profiles may overlap, and one that fails stops recording", async () => {
    const [first, second] = [Promise.withResolvers(), Promise.withResolvers()];
    const earlier = tfn.profile(() => first.promise);
    const later = tfn.profile(() => second.promise);
    tfn.exp([1]).dispose();
    first.reject(new Error("failed"));
    await expect(earlier).rejects.toThrow("failed");
    tfn.sin([1]).dispose();
    second.resolve();
    const { events } = await later;
    tfn.cos([1]).dispose();
    expect(opsOf({ ops: events })).toEqual(["kernel Exp", "kernel Sin"]);
    await expect(tfn.profile(later)).rejects.toThrow("takes a function");
  });
});

test("libtensorflow's whole graphs are shown as such", async () => {
  await tfn.init({ backend: "native", threads: 1, engine: "libtensorflow" });
  using model = await tfn.loadModel(fixture("dense_exported"));
  const run = async () => tfn.dispose(await model.run([[3, 4]]));
  const profile = await tfn.profile(() => Promise.all([run(), run()]));
  expect(profile.ops).toMatchObject([{ op: "(graph)", engine: "libtensorflow", count: 2 }]);

  using loaded = await tfn.loadModel(fixture("dense_exported"), { loader: "libtensorflow" });
  const inSession = await tfn.profile(async () => tfn.dispose(await loaded.run([[3, 4]])));
  expect(opsOf(inSession)).toEqual(["libtensorflow (graph)"]);
});

test("in a trace, slices that nest share a track, and those that cross do not", async () => {
  const { toTrace } = await tfn.profile(async () => {
    timed({ op: "Outer", engine: "host" }, () =>
      timed({ op: "Inner", engine: "kernel" }, () => {}),
    );
    const first = timedAsync(WHOLE_GRAPH, async () => {});
    await timedAsync(WHOLE_GRAPH, () => first);
  });
  expect(JSON.parse(toTrace()).traceEvents.filter(({ cat }) => cat)).toMatchObject([
    { name: "Outer", cat: "host", ph: "X", tid: 2 },
    { name: "Inner", cat: "kernel", ph: "X", tid: 2 },
    { name: "(graph)", tid: 2 },
    { name: "(graph)", tid: 3 },
  ]);
});
