/** Bundles a module, serves it on the loopback interface, and calls it in Chromium. */
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { chromium, type Page } from "playwright-core";
import { findOnPath as findIfAny } from "../../tools/bootstrap/shell.js";

export interface PageOptions {
  /** A TypeScript module for the page. `call` runs its exports. */
  readonly entry: URL;
  /** Serves the headers that allow shared memory, and so threads. */
  readonly isolated?: boolean;
  /** Folders to serve, by the first part of their URL: `{ models: "/data" }` gives /models/a.pb. */
  readonly folders?: Readonly<Record<string, string>>;
  readonly minify?: boolean;
  /** Gives the page an adapter in software. */
  readonly webgpu?: boolean;
  /** Further arguments for Chromium. */
  readonly args?: readonly string[];
  /** Takes tfn from the built packages, as a user's bundler does, and not from source. */
  readonly built?: boolean;
  /** Further folders in which to find packages. */
  readonly nodePaths?: string[];
}

export interface TestPage {
  readonly page: Page;
  /** Each path that the page has asked for. */
  readonly requests: readonly string[];
  /** Arguments and results may hold typed arrays and bigints. */
  call<Result>(exportName: string, ...args: unknown[]): Promise<Result>;
  close(): Promise<void>;
}

const WASM_PACKAGE = fileURLToPath(new URL("../../packages/wasm/", import.meta.url));
export const CONTENT_TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".json": "application/json",
  ".wasm": "application/wasm",
};
export const ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/** Gives pages a camera that shows a test pattern, without asking. */
export const FAKE_CAMERA = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"];

export function findOnPath(...names: string[]): string {
  const found = findIfAny(...names);
  if (!found) throw new Error(`The browser tests need ${names[0]} on the PATH.`);
  return found;
}

export const chromiumPath = (): string =>
  findOnPath("chromium", "chromium-browser", "google-chrome");

/** The files by their URL paths. They sit one folder down, as the packages' own do. */
async function bundle({
  entry,
  minify,
  built,
  nodePaths,
}: PageOptions): Promise<Map<string, Uint8Array | string>> {
  const { outputFiles } = await build({
    entryPoints: {
      entry: fileURLToPath(entry),
      "image-worker": join(WASM_PACKAGE, "../media/dist/modules/image-worker.js"),
      "browser-worker": join(
        WASM_PACKAGE,
        built ? "dist/browser-worker.js" : "src/browser-worker.ts",
      ),
    },
    bundle: true,
    minify,
    nodePaths,
    splitting: true,
    format: "esm",
    target: "es2022",
    conditions: built ? [] : ["tfn-source"],
    outdir: "/dist",
    write: false,
    logLevel: "error",
  });
  return new Map(outputFiles.map(({ path, contents }) => [path, contents]));
}

async function serve(options: PageOptions, requests: string[]): Promise<Server> {
  const files = await bundle(options);
  files.set("/", '<!doctype html><link rel="icon" href="data:,"><title>tfn</title>');
  const folders = new Map(
    Object.entries({ binaries: join(WASM_PACKAGE, "binaries"), ...options.folders }),
  );
  const contentOf = async (path: string) => {
    const [, first, ...rest] = decodeURIComponent(path).split("/");
    const folder = rest.includes("..") ? undefined : folders.get(first);
    return files.get(path) ?? (folder && (await readFile(join(folder, ...rest))));
  };
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    requests.push(pathname);
    const content = await contentOf(pathname).catch(() => undefined);
    if (!content) return response.writeHead(404).end();
    const type =
      (pathname === "/" ? "text/html" : CONTENT_TYPES[extname(pathname)]) ??
      "application/octet-stream";
    return response
      .writeHead(200, { "Content-Type": type, ...(options.isolated && ISOLATION) })
      .end(content);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

export async function openPage(options: PageOptions): Promise<TestPage> {
  const requests: string[] = [];
  const server = await serve(options, requests);
  try {
    const args = [...FAKE_CAMERA, ...(options.args ?? [])];
    if (options.webgpu) args.push("--enable-unsafe-webgpu");
    const browser = await chromium.launch({ executablePath: chromiumPath(), args });
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
    return {
      page,
      requests,
      call: (name, ...args) =>
        page.evaluate(async ([url, name, args]) => (await import(url))[name](...args), [
          "/dist/entry.js",
          name,
          args,
        ] as const),
      close: () => browser.close().finally(() => server.close()),
    };
  } catch (error) {
    server.close();
    throw error;
  }
}
