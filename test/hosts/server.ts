/** Serves a built site and the models on the loopback interface. */
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { json } from "node:stream/consumers";
import { CONTENT_TYPES, ISOLATION } from "../browser/page.ts";
import { CASES, MODEL_FOLDERS } from "./models.ts";

export interface SiteOptions {
  readonly root?: string;
  readonly isolated?: boolean;
  readonly strictPolicy?: boolean;
  readonly cases?: readonly object[];
  /** The status, type and body with which to answer for any .wasm file. */
  readonly wasmAnswer?: readonly [number, string, string];
}

const STRICT_POLICY = {
  "Content-Security-Policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'",
};

export async function serveSite(options: SiteOptions = {}) {
  const { root, isolated, strictPolicy, cases = Object.values(CASES), wasmAnswer } = options;
  const headers = {
    "Access-Control-Allow-Origin": "*",
    // A slow client could otherwise reuse a connection just as it times out.
    Connection: "close",
    ...(isolated && ISOLATION),
    ...(strictPolicy && STRICT_POLICY),
  };
  /** The site's own files that have been fetched, by path. */
  const served = new Map<string, Buffer>();

  async function answer(path: string) {
    if (wasmAnswer && path.endsWith(".wasm")) return wasmAnswer;
    const type = CONTENT_TYPES[extname(path)] ?? "application/octet-stream";
    if (path === "/cases.json") return [200, type, JSON.stringify(cases)];
    const [, first, ...rest] = decodeURIComponent(path).split("/");
    if ([first, ...rest].includes("..")) throw new Error("outside the site");
    if (Object.hasOwn(MODEL_FOLDERS, first))
      return [200, type, await readFile(join(MODEL_FOLDERS[first], ...rest))];
    served.set(path, await readFile(join(root, first, ...rest)));
    return [200, type, served.get(path)];
  }

  let onReport;
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    if (pathname === "/report") {
      const report = await json(request);
      return response.writeHead(204, headers).end(() => onReport(report));
    }
    const [status, type, body] = await answer(pathname).catch(() => [404, "text/plain", ""]);
    response.writeHead(status, { "Content-Type": type, ...headers }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    served,
    /** What app/page.js reports next. */
    nextReport: () => new Promise((resolve) => (onReport = resolve)),
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
