/** Runs the `ts` and `js` samples of each page, in a process and an empty folder of its own. */
import { execFile } from "node:child_process";
import { globSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { hasSamples, programOf } from "./program.ts";

const ROOT = join(import.meta.dirname, "../..");
const NODE_FLAGS = ["--conditions=tfn-source", "--import", join(import.meta.dirname, "prelude.ts")];

const read = (page) => readFileSync(join(ROOT, page), "utf8");
const pages = globSync(["README.md", "docs/*.md"], { cwd: ROOT }).filter((page) =>
  hasSamples(read(page)),
);

function run(page, markdown, signal) {
  const cwd = scratchFolder();
  for (const name of ["node_modules", "test"]) symlinkSync(join(ROOT, name), join(cwd, name));
  const script = `${basename(page)}.mjs`;
  writeFileSync(join(cwd, script), programOf(markdown));
  return promisify(execFile)(process.execPath, [...NODE_FLAGS, script], { cwd, signal });
}

test.for(pages)("%s", async (page, { signal }) => {
  const failure = await run(page, read(page), signal).then(
    () => "",
    ({ message }) => message,
  );
  expect(failure).toBe("");
});

test("a sample that fails is reported with its line in the page", async ({ signal }) => {
  const fence = (info, code) => `\`\`\`${info}\n${code}\n\`\`\`\n`;
  const markdown = [
    fence("ts", 'import { basename as base } from "node:path";\nconst name: string = base("a/b");'),
    fence("ts ignore", "not code"),
    fence("js", "throw new Error(name + tfn.scalar(1).size);"),
  ].join("Text.\n");
  await expect(run("page.md", markdown, signal)).rejects.toThrow(/page\.md\.mjs:11\b.*Error: b1/s);
});
