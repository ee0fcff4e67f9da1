import { openPage } from "../../../test/browser/page.ts";
import { figure, markdownTable, marked } from "../markdown.ts";

const MOST_MS = 3;

export async function framesTable(): Promise<string> {
  const rows = [["Source", "fromPixels", "draw", "Both"]];
  const page = await openPage({
    entry: new URL("frames-page.ts", import.meta.url),
    built: true,
    isolated: true,
  });
  for (const kind of ["video", "canvas", "ImageBitmap", "ImageData"]) {
    const [reading, drawing] = await page.call<number[]>("measure", kind);
    rows.push([
      kind,
      figure(reading),
      figure(drawing),
      marked(figure(reading + drawing), reading + drawing < MOST_MS),
    ]);
  }
  await page.close();
  return markdownTable(rows);
}
