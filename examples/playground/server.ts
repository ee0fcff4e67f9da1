/** Bundles the page, and serves it on the loopback interface. */
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import { createRequire } from "node:module";
import { dirname, extname, join } from "node:path";
import { build } from "esbuild";

const HERE = import.meta.dirname;
const folderOf = (name: string): string =>
  dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));

const CONTENT_TYPES: Record<string, string> = {
  "": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};

const HEADERS = {
  // Isolation gives the page threads, and a clock fine enough to time one op.
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
  // So a model that is dropped here can reach no other server.
  "Content-Security-Policy":
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob: data:",
};

type File = readonly [path: string, contents: Uint8Array];

const filesIn = (folder: string, prefix: string): File[] =>
  readdirSync(folder).map((name) => [`${prefix}/${name}`, readFileSync(join(folder, name))]);

async function siteFiles(): Promise<File[]> {
  const wasm = folderOf("@tfn/wasm");
  const { outputFiles } = await build({
    entryPoints: {
      page: join(HERE, "page.ts"),
      style: join(HERE, "style.css"),
      "browser-worker": join(wasm, "src/browser-worker.ts"),
      "image-worker": join(folderOf("@tfn/media"), "src/image-worker.ts"),
    },
    bundle: true,
    splitting: true,
    format: "esm",
    target: "es2022",
    conditions: ["tfn-source"],
    outdir: "/app",
    write: false,
  });
  return [
    ["/", readFileSync(join(HERE, "index.html"))],
    ...outputFiles.map(({ path, contents }): File => [path, contents]),
    ...filesIn(join(wasm, "binaries"), "/binaries"),
    ...filesIn(join(folderOf("@vscode/vscode-languagedetection"), "model"), "/languages"),
  ];
}

/** Port 0 takes any that is free. */
export async function servePlayground(port: number): Promise<Server> {
  const files = new Map(await siteFiles());
  const server = createServer(({ url = "/" }, response) => {
    const [path] = url.split("?");
    const contents = files.get(path);
    const type = CONTENT_TYPES[extname(path)] ?? "application/octet-stream";
    response.writeHead(contents ? 200 : 404, { ...HEADERS, "Content-Type": type }).end(contents);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server;
}
