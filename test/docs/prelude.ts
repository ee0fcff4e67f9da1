/** What every sample may take for granted: `tfn`, started, and whatever its page's set-up exports. */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import * as tfn from "tfn";

const realFetch = globalThis.fetch;

/** No sample reaches the network: any other host's files are those in the working folder. */
async function fetch(from, options) {
  const { hostname, pathname } = new URL(from.url ?? from, "https://example.com");
  if (["localhost", "127.0.0.1"].includes(hostname)) return realFetch(from, options);
  return readFile(join(".", pathname)).then(
    (bytes) => new Response(bytes),
    () => new Response(null, { status: 404 }),
  );
}

Object.assign(globalThis, { tfn, fetch });
await tfn.init();
const setUp = new URL(`set-up/${basename(process.argv[1], ".md.mjs")}.ts`, import.meta.url);
if (existsSync(setUp)) Object.assign(globalThis, await import(setUp));
