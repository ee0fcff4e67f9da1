/** Installs the hosts that are missing, packs tfn, and installs it in a project that the tests share. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installFromConda } from "../../tools/bootstrap/toolchain.js";
import {
  NODE_VERSIONS,
  NPM_INSTALL,
  newProject,
  nodePrefix,
  ROOT,
  run,
  TOOLS,
  tarballs,
} from "./project.ts";

export default async function setUp({ provide }) {
  const packing = run(ROOT, "node", "tools/pack/main.ts");
  for (const version of NODE_VERSIONS)
    installFromConda(nodePrefix(version), [`nodejs=${version}`], `Node ${version}`);
  await Promise.all([packing, run(TOOLS, "npm", ...NPM_INSTALL, "--no-save", "--include=dev")]);

  const scratch = mkdtempSync(join(tmpdir(), "tfn-hosts-"));
  const project = newProject(join(scratch, "npm"));
  await run(project, join(nodePrefix(20), "bin/npm"), ...NPM_INSTALL, ...tarballs());
  provide("scratch", scratch);
  provide("project", project);
  return () => rmSync(scratch, { recursive: true, force: true });
}
