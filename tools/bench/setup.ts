/** Installs the peers and writes the workloads in each one's format. Every step is done once. */
import { execFileSync } from "node:child_process";
import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { installPython } from "../bootstrap/python.js";

const HERE = import.meta.dirname;
const PREFIX = dirname(dirname(process.execPath));

function runIn(folder: string, command: string, ...args: string[]): void {
  const env = { ...process.env, PYTHONDONTWRITEBYTECODE: "1", TF_CPP_MIN_LOG_LEVEL: "2" };
  execFileSync(command, args, {
    cwd: folder,
    env,
    stdio: ["ignore", process.stderr, process.stderr],
  });
}

/** Has a script in python/ write its folder, unless the last of its files is there. */
export function exportOnce(folder: string, script: string, last: string): void {
  if (existsSync(join(folder, last))) return;
  runIn(folder, installPython(folder), join(HERE, "python", script), last.split("/")[0]);
}

export const exportStandard = (folder: string): void =>
  exportOnce(folder, "export.py", "models/train_cnn/meta.json");

export const exportSizes = (folder: string): void =>
  exportOnce(folder, "export_sizes.py", "sizes/works.json");

export function installPeers(folder: string): void {
  mkdirSync(folder, { recursive: true });

  const tfjsNode = join(folder, "node_modules/@tensorflow/tfjs-node");
  const wanted = readFileSync(join(HERE, "peers/peer-packages.json"), "utf8");
  const isInstalled = (name: string): boolean => existsSync(join(folder, "node_modules", name));
  if (!Object.keys(JSON.parse(wanted).dependencies).every(isInstalled)) {
    writeFileSync(join(folder, "package.json"), wanted);
    runIn(folder, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund");
  }

  // tfjs-node's own C++, linked to the libtensorflow that tfn uses, so that neither has a newer one.
  const binding = join(tfjsNode, "lib/napi-v8/tfjs_binding.node");
  if (!existsSync(binding)) {
    mkdirSync(dirname(binding), { recursive: true });
    const flags =
      "-O3 -std=c++17 -shared -fPIC -w -DNAPI_VERSION=8 -DNODE_GYP_MODULE_NAME=tfjs_binding".split(
        " ",
      );
    const paths = [
      `-I${PREFIX}/include/node`,
      `-I${PREFIX}/include`,
      `-L${PREFIX}/lib`,
      `-Wl,-rpath,${PREFIX}/lib`,
    ];
    runIn(
      folder,
      "clang++",
      ...flags,
      ...paths,
      ...globSync(join(tfjsNode, "binding/*.cc")),
      "-ltensorflow",
      "-ltensorflow_framework",
      "-o",
      binding,
    );
  }
}
