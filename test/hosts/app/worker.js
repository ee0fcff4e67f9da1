import { checkInBrowser } from "./browser-check.js";

addEventListener("message", async ({ data }) => postMessage(await checkInBrowser(data)));
