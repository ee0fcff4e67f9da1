/** An npm registry on the loopback interface, since an alias can name only a published package. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, dirname } from "node:path";
import { run } from "../hosts/project.ts";

export async function serveRegistry(tarballs: readonly string[]) {
  const answers = new Map<string, string | Buffer>();
  const server = createServer(({ url }, response) => {
    const answer = answers.get(decodeURIComponent(url as string));
    response.writeHead(answer ? 200 : 404).end(answer ?? "{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  for (const path of tarballs) {
    const extract = ["-xzOf", path, "--occurrence", "package/package.json"];
    const manifest = JSON.parse((await run(dirname(path), "tar", ...extract)).stdout);
    const { name, version } = manifest;
    const bytes = readFileSync(path);
    const file = `/${name}/-/${basename(path)}`;
    const integrity = `sha512-${createHash("sha512").update(bytes).digest("base64")}`;
    const versions = { [version]: { ...manifest, dist: { tarball: origin + file, integrity } } };
    const time = { [version]: new Date(0).toISOString() };
    answers.set(file, bytes);
    answers.set(
      `/${name}`,
      JSON.stringify({ name, versions, time, "dist-tags": { latest: version } }),
    );
  }
  return { origin, close: () => server.close().closeAllConnections() };
}
