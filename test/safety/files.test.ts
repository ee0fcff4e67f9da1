import { expect, test } from "vitest";
import { BACKENDS, runScenario } from "./scenario.ts";

test.each(BACKENDS)("%s: spoilt files give a result or a TfnError, quickly", (backend) => {
  const results = runScenario("files", backend, "models", "arrays", "images", "requests");
  for (const { problems, accepted, tried } of Object.values(results)) {
    expect(problems).toEqual([]);
    expect(accepted).toBeGreaterThan(0);
    expect(accepted).toBeLessThan(tried);
  }
});
