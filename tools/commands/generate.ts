/**
 * Generates kernels/build/ from the commands in packages/cpu/src/commands and the kernels in
 * kernels/: a header per family, the dispatch table, and the list of sources for CMake.
 *
 *     node --conditions=tfn-source tools/commands/generate.ts
 */
import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { DTYPES } from "../../packages/core/src/tensor/dtype.ts";
import { BANNER, commandsOf, type Family, familyHeader, pascalCase } from "./header.ts";

const ROOT = join(import.meta.dirname, "../..");
const KERNELS = join(ROOT, "kernels");

/** An unchanged file keeps its time, so nothing is rebuilt. */
function write(name: string, text: string): void {
  const path = join(KERNELS, "build", name);
  if (existsSync(path) && readFileSync(path, "utf8") === text) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function dtypeHeader(): string {
  const dtypes = Object.entries(DTYPES);
  const bytes: number[] = [];
  for (const [, dtype] of dtypes) bytes[dtype.code] = dtype.bytes;
  return `${BANNER}
#include <cstdint>

namespace tfn {
enum class DType : int32_t {
${dtypes.map(([name, { code }]) => `  k${pascalCase(name)} = ${code},`).join("\n")}
};
inline constexpr uint8_t kElementBytes[] = {${Array.from(bytes, (size) => size ?? 0).join(", ")}};
constexpr int ElementBytes(DType dtype) { return kElementBytes[static_cast<int>(dtype)]; }
}  // namespace tfn
`;
}

const families: Family[] = [];
for (const path of globSync("packages/cpu/src/commands/*.ts", { cwd: ROOT }).sort()) {
  const name = basename(path, ".ts");
  if (["schema", "encoder", "limits"].includes(name)) continue;
  families.push({ name, exports: await import(pathToFileURL(join(ROOT, path)).href) });
}

const opcodes = new Map<string, number>();
for (const { name, opcode } of new Set(families.flatMap(commandsOf))) {
  if (opcodes.has(pascalCase(name))) throw new Error(`Two commands are named ${name}.`);
  opcodes.set(pascalCase(name), opcode);
}

const sources = globSync("*/*.cc", { cwd: KERNELS })
  .sort()
  .map((path) => ({ path, text: readFileSync(join(KERNELS, path), "utf8") }));

/** In WebAssembly, the kernels for narrow numbers are a module of their own. */
function kindOf({ path, text }: (typeof sources)[number]): string {
  if (dirname(path) === "quantized") return "NARROW";
  return text.includes("TFN_SIMD_BEGIN") ? "SIMD" : "SCALAR";
}

let dispatch = BANNER;
let cmake = "";
for (const kind of ["SIMD", "NARROW", "SCALAR"]) {
  const files = sources.filter((source) => kindOf(source) === kind);
  cmake += `set(TFN_${kind}_SOURCES ${files.map(({ path }) => path).join(" ")})\n`;
  dispatch += `\n#define TFN_${kind}_KERNELS(VISIT)`;
  for (const { path, text } of files) {
    for (const [, name = ""] of text.matchAll(/^TFN_KERNEL\((\w+)\)/gm)) {
      if (!opcodes.has(name)) throw new Error(`kernels/${path}: no command is named ${name}.`);
      dispatch += ` \\\n  VISIT(${name}, ${opcodes.get(name)})`;
    }
  }
  dispatch += "\n";
}

for (const family of families) {
  write(`commands/${family.name}.gen.h`, familyHeader(family, families));
}
write("dtype.gen.h", dtypeHeader());
write("dispatch.gen.h", dispatch);
write("sources.gen.cmake", cmake);
