import { openPage } from "../../../test/browser/page.ts";
import { figure, markdownTable, marked } from "../markdown.ts";

const MOST_MS = 3;

export async function framesTable(): Promise<string> {
  const rows = [
    ["Source", "fromPixels", "fromPixelsAsync", "Its tensor is ready", "draw, to its end"],
  ];
  const page = await openPage({
    entry: new URL("frames-page.ts", import.meta.url),
    built: true,
    isolated: true,
  });
  for (const kind of ["video", "canvas", "ImageBitmap", "ImageData"]) {
    const [sync] = await page.call<number[]>("measure", kind, false);
    const [held, ready, drawing] = await page.call<number[]>("measure", kind, true);
    const holds = [sync, held].map((ms) => marked(figure(ms), ms < MOST_MS));
    rows.push([kind, ...holds, figure(ready), figure(drawing)]);
  }
  await page.close();
  return markdownTable(rows);
}
