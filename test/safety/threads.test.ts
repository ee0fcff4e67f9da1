import { expect, test } from "vitest";
import { BACKENDS, runScenario } from "./scenario.ts";

test.each(BACKENDS)("%s: workers, collection mid-run, and many runs at once", (backend) => {
  const names = ["collectedMidRun", "concurrentRuns", "timersDuringRun", "workers"];
  const results = runScenario("threads", backend, ...names);
  expect(results).toMatchObject({
    collectedMidRun: [1 / 512, 11.5],
    concurrentRuns: true,
    workers: { answers: [11.5], threads: 0, files: 0 },
  });
  expect(results.timersDuringRun.turns).toBeGreaterThan(1);
});

test.each(BACKENDS)("%s: the process exits with work in flight", (backend) => {
  expect(runScenario("threads", backend, "exitMidRun")).toBe("exiting");
});
