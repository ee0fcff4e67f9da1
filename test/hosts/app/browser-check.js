import { check } from "./check.js";

/** Adds whether any of the models' work went to a worker. */
export async function checkInBrowser(options) {
  let usedWorker = false;
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (message, transfer) {
    usedWorker ||= ["run", "replay"].includes(message.request.kind);
    postMessage.call(this, message, transfer);
  };
  const report = await check(location.origin, options);
  return { ...report, usedWorker };
}
