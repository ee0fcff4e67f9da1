import { check } from "./check.js";

/** Adds whether any of the models' work, and any picture, went to a worker. */
export async function checkInBrowser(options) {
  let [usedWorker, decodedInWorker] = [false, false];
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (message, transfer) {
    usedWorker ||= ["run", "replay"].includes(message.request?.kind);
    decodedInWorker ||= Boolean(message.request?.bytes);
    postMessage.call(this, message, transfer);
  };
  const report = await check(location.origin, options);
  return { ...report, usedWorker, decodedInWorker };
}
