import { afterAll, describe, expect, test } from "vitest";
import { declareSharingTests } from "../servers/sharing-cases.ts";
import { openPage } from "./page.ts";

describe.each([true, false])("in a page whose isolation is %s", async (isolated) => {
  const entry = new URL("../servers/sharing.ts", import.meta.url);
  const page = await openPage({ entry, isolated });
  afterAll(page.close);
  await page.call("start", { threads: 2 });
  declareSharingTests(page.call);
  test("nothing is left", async () => expect(await page.call("tensorCount")).toBe(0));
});
