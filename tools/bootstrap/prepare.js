// npm runs this in its own clone when it installs from git, on behalf of a project elsewhere.
// In a checkout it does nothing, since each command there installs and builds what it needs.
import { resolve } from "node:path";
import { ROOT, run } from "./shell.js";

const { INIT_CWD = ROOT } = process.env;
if (!`${resolve(INIT_CWD)}/`.startsWith(ROOT)) {
  const env = { ...process.env, INIT_CWD: ROOT };
  run(process.execPath, ["tools/bootstrap/main.js", "pack", "--git"], { env });
}
