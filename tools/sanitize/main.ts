// Builds the addon and the kernels under AddressSanitizer and UBSan, and runs the conformance cases
// and spoilt images on them. Options: --march x86-64-v2, and families as for the conformance suite.
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { sanitizedBuild, TOOLCHAIN } from "../../native/paths.ts";

const { values, positionals: families } = parseArgs({
  allowPositionals: true,
  options: { march: { type: "string", default: "native" } },
});
const inRoot = (path: string): string => join(import.meta.dirname, "../..", path);
const SOURCE = "--conditions=tfn-source";

execFileSync(process.execPath, [SOURCE, inRoot("native/build.ts"), values.march], {
  stdio: ["ignore", "ignore", "inherit"],
});

const env = {
  ...process.env,
  TFN_SOAK: "1",
  LD_PRELOAD: join(TOOLCHAIN, "lib/libclang_rt.asan-x86_64.so"),
  // Node and libtensorflow free nothing at exit, and were compiled without the sanitizer.
  ASAN_OPTIONS:
    "detect_leaks=0:allocator_may_return_null=1:new_delete_type_mismatch=0:alloc_dealloc_mismatch=0:malloc_context_size=4",
  UBSAN_OPTIONS: "halt_on_error=1:print_stacktrace=1",
  TFN_OTHER_ADDON: join(sanitizedBuild(values.march), "Release/tfn.node"),
  // The packaged copy has a C++ runtime of its own, which needs RTLD_DEEPBIND.
  TFN_LIBTENSORFLOW: join(TOOLCHAIN, "lib/libtensorflow.so.2"),
};
const programs = [
  [inRoot("tools/sanitize/cases.ts"), ...families],
  [inRoot("test/safety/scenarios/main.ts"), "files", "native", "images", "requests"],
];
for (const program of programs) {
  const args = [SOURCE, `--import=${inRoot("tools/sanitize/swap-addon.ts")}`, ...program];
  const { status } = spawnSync(process.execPath, args, { env, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}
