/**
 * Firefox with no automation. Under WebDriver BiDi, `new Worker` inside a worker sometimes never
 * returns, so a page of ours opens each tab instead.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { findOnPath } from "../browser/page.ts";

const OPENER = `<script>
  new EventSource("/tabs").onmessage = ({ data }) => open(data, "_blank", "noopener");
</script>`;

const PREFERENCES = {
  "dom.disable_open_during_load": false,
  "dom.popup_maximum": -1,
  "dom.allow_scripts_to_close_windows": true,
  // Firefox's own services get a proxy that is this test's server. The loopback bypasses it.
  "network.proxy.type": 1,
  "network.proxy.failover_direct": false,
  "network.proxy.allow_bypass": false,
  "network.proxy.http": "127.0.0.1",
  "network.proxy.ssl": "127.0.0.1",
  "network.dns.disablePrefetch": true,
  "network.connectivity-service.enabled": false,
  "termsofuse.bypassNotification": true,
  "datareporting.policy.dataSubmissionEnabled": false,
};

/** Gives as much of Playwright's browser as `visit` uses. A tab closes itself. */
export async function launchFirefox(scratch: string) {
  const tabs = Promise.withResolvers();
  const server = createServer(({ url }, response) => {
    if (url === "/") response.writeHead(200, { "Content-Type": "text/html" }).end(OPENER);
    else if (url !== "/tabs") response.writeHead(404).end();
    else tabs.resolve(response.writeHead(200, { "Content-Type": "text/event-stream" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;

  const profile = mkdtempSync(join(scratch, "firefox-"));
  const ports = { "network.proxy.http_port": port, "network.proxy.ssl_port": port };
  const lines = Object.entries({ ...PREFERENCES, ...ports }).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
  );
  writeFileSync(join(profile, "user.js"), lines.join(""));
  const args = ["--headless", "--profile", profile, `http://127.0.0.1:${port}/`];
  const firefox = spawn(findOnPath("firefox-esr", "firefox"), args, { stdio: "ignore" });
  const exit = once(firefox, "exit");
  exit.then(([code]) => tabs.reject(new Error(`Firefox exited with ${code}.`)));
  const events = await tabs.promise;

  return {
    newPage: () => ({ goto: (url) => events.write(`data: ${url}\n\n`), close() {} }),
    async close() {
      firefox.kill();
      server.close().closeAllConnections();
      await exit;
    },
  };
}
