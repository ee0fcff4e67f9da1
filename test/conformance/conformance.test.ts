import { describe, expect, test } from "vitest";
import { nameOf } from "./case.ts";
import { checkCase, loadFamilies, showCase, startBackends } from "./suite.ts";

const backends = await startBackends();

for (const { name, cases } of await loadFamilies()) {
  if (cases.length === 0) continue;
  describe(name, () => {
    for (const [subject, group] of Map.groupBy(cases, nameOf)) {
      test(subject, () => {
        const failures = group.flatMap((testCase) => {
          const { complaints } = checkCase(testCase, backends, { nativeCompiled: true });
          return complaints.length > 0 ? [showCase(testCase), ...complaints] : [];
        });
        expect(failures).toEqual([]);
      });
    }
  });
}
