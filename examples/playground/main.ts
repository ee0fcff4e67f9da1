/** `npm run playground [-- --port N]` */
import type { AddressInfo } from "node:net";
import { parseArgs } from "node:util";
import { servePlayground } from "./server.ts";

const USUAL_PORT = 5180;

try {
  const { port } = parseArgs({ options: { port: { type: "string" } } }).values;
  const server = await servePlayground(Number(port ?? USUAL_PORT)).catch((error) =>
    error.code === "EADDRINUSE" && port === undefined ? servePlayground(0) : Promise.reject(error),
  );
  const address = server.address() as AddressInfo;
  console.log(`The playground is at http://127.0.0.1:${address.port}/ (Ctrl+C stops it).`);
} catch (error) {
  console.error(`The playground cannot start: ${(error as Error).message}`);
  process.exitCode = 1;
}
