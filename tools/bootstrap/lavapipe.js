// Gives Dawn an adapter on any Linux machine: Mesa's lavapipe, which is Vulkan in software.
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { TOOLCHAIN } from "./shell.js";
import { installFromConda } from "./toolchain.js";

const PREFIX = join(TOOLCHAIN, "lavapipe");
const LOADER = "libvulkan.so.1";

/** To test on a real GPU instead, name its driver in VK_ICD_FILENAMES. */
export function installLavapipe() {
  if (process.platform !== "linux" || process.env.VK_ICD_FILENAMES) return;
  installFromConda(PREFIX, ["mesa-lavapipe=26", "libvulkan-loader=1"], "lavapipe");
  // A folder of its own, or conda's other libraries would take the place of the system's.
  const folder = join(PREFIX, "loader");
  mkdirSync(folder, { recursive: true });
  if (!existsSync(join(folder, LOADER))) symlinkSync(`../lib/${LOADER}`, join(folder, LOADER));
  const drivers = join(PREFIX, "share/vulkan/icd.d");
  const { LD_LIBRARY_PATH = [] } = process.env;
  Object.assign(process.env, {
    VK_ICD_FILENAMES: join(drivers, readdirSync(drivers)[0]),
    LD_LIBRARY_PATH: [folder, LD_LIBRARY_PATH].flat().join(delimiter),
    MESA_SHADER_CACHE_DIR: join(PREFIX, "cache"),
  });
}
