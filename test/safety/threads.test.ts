import { expect, test } from "vitest";
import { BACKENDS, MOST_GROWTH, runScenario } from "./scenario.ts";

test.each(BACKENDS)("%s: workers, collection mid-run, and many runs at once", (backend) => {
  const names = ["collectedMidRun", "concurrentRuns", "timersDuringRun", "workers"];
  const results = runScenario("threads", backend, ...names);
  expect(results).toMatchObject({
    collectedMidRun: [1 / 512, 11.5],
    concurrentRuns: true,
    workers: { answers: [11.5] },
  });
  for (const growth of [results.workers.inTurn, results.workers.atOnce]) {
    expect(growth).toMatchObject({ threads: 0, files: 0 });
    expect(growth.rss).toBeLessThan(MOST_GROWTH);
  }
  expect(results.timersDuringRun.turns).toBeGreaterThan(1);
});

test.each(BACKENDS)("%s: the process exits with work in flight", (backend) => {
  expect(runScenario("threads", backend, "exitMidRun")).toBe("exiting");
});
