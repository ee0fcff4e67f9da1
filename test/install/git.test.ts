/** Installs the last commit as npm does from git: with a new toolchain, and a whole build. */
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, inject, test } from "vitest";
import { expectRight } from "../hosts/models.ts";
import {
  NODE_VERSIONS,
  newProject,
  node,
  nodePrefix,
  ROOT,
  reportOf,
  run,
} from "../hosts/project.ts";

/** Hides this checkout's toolchain, which would make up for whatever the clone fails to install. */
function withoutToolchain(): string[] {
  const folders = process.env.PATH!.split(delimiter).filter((folder) => !folder.startsWith(ROOT));
  const PATH = [join(nodePrefix(20), "bin"), ...folders].join(delimiter);
  return ["-u", "EM_BINARYEN_ROOT", `PATH=${PATH}`];
}

test("npm install git+file gives a working tfn", { timeout: 3_600_000 }, async () => {
  const project = newProject(join(inject("scratch"), "git"));
  const install = ["npm", "install", "--no-audit", "--no-fund", `git+${pathToFileURL(ROOT)}`];
  await run(project, "env", ...withoutToolchain(), ...install);
  for (const version of NODE_VERSIONS) {
    for (const backend of ["native", "wasm"]) {
      const report = await reportOf(project, [node(version), "main.js"], { backend });
      expectRight(report, { name: backend });
    }
  }
  const { stdout } = await run(project, join(project, "node_modules/.bin/tfn"), "--help");
  expect(stdout).toContain("inspect");
});
