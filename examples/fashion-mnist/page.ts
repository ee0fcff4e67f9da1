/** Trains in a page, from the data set's files at `dataUrl`, and offers the model for download. */
import * as tfn from "tfn";
import { type Settings, train } from "./train.ts";

async function download(url: string): Promise<Uint8Array> {
  const { ok, body, status } = await fetch(url);
  if (!ok || !body) throw new Error(`${url} answered ${status}.`);
  return new Response(body.pipeThrough(new DecompressionStream("gzip"))).bytes();
}

export async function trainInPage(dataUrl: string, settings: Settings = {}): Promise<number> {
  const status = document.body.appendChild(document.createElement("p"));
  const showProgress: tfn.Callback = {
    onBatchEnd(batch, { loss }, { steps }) {
      status.textContent = `Batch ${batch + 1} of ${steps}: loss ${loss.toFixed(3)}`;
    },
  };
  await tfn.init();
  const { model, accuracy } = await train((name) => download(`${dataUrl}/${name}`), {
    ...settings,
    callbacks: [showProgress],
  });
  const file = new Blob([await tfn.modelToBytes(model, "keras")]);
  model.dispose();
  status.textContent = `Test accuracy: ${(100 * accuracy).toFixed(2)}%`;
  const link = { href: URL.createObjectURL(file), download: "fashion.keras", textContent: "Save" };
  document.body.append(Object.assign(document.createElement("a"), link));
  return accuracy;
}
