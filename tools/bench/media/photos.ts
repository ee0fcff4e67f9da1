/** A 12-megapixel JPEG to a model's input, beside sharp. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { figure, markdownTable, marked } from "../markdown.ts";

const [HEIGHT, WIDTH] = [3024, 4032];
/** Grain decides a photo's weight, and so its time. */
const PHOTOS = {
  "1 MB": { grain: 3, progressive: false },
  "3 MB": { grain: 16, progressive: false },
  "3 MB, progressive": { grain: 16, progressive: true },
};

async function writePhoto(
  folder: string,
  path: string,
  { grain, progressive }: (typeof PHOTOS)["1 MB"],
): Promise<void> {
  const pixels = new Uint8ClampedArray(HEIGHT * WIDTH * 3);
  for (let at = 0; at < HEIGHT * WIDTH; at++) {
    const [x, y, noise] = [at % WIDTH, Math.floor(at / WIDTH), grain * (Math.random() - 0.5)];
    for (let channel = 0; channel < 3; channel++)
      pixels[3 * at + channel] =
        128 + 90 * Math.sin(x / (60 + 35 * channel)) * Math.cos(y / 80) + noise;
  }
  const sharp = createRequire(`${folder}/`)("sharp");
  const raw = { width: WIDTH, height: HEIGHT, channels: 3 };
  await sharp(pixels, { raw })
    .withMetadata({ orientation: 6 })
    .jpeg({ quality: 92, progressive })
    .toFile(path);
}

export async function photosTable(folder: string): Promise<string> {
  const rows = [["JPEG", "tfn", "sharp", "tfn over sharp", "First call", "Longest stall", "MB"]];
  for (const [name, photo] of Object.entries(PHOTOS)) {
    const path = join(folder, `photo-${name.replace(/\W+/g, "-")}.jpg`);
    if (!existsSync(path)) await writePhoto(folder, path, photo);
    const [sharp, ...ours] = ["sharp", "native", "wasm"].map((side) =>
      JSON.parse(
        execFileSync(process.execPath, [join(import.meta.dirname, "photo-child.ts"), side, path], {
          cwd: folder,
          encoding: "utf8",
        }),
      ),
    );
    const both = (valueFor: (row: typeof sharp) => number, most = Infinity): string =>
      ours.map((row) => marked(figure(valueFor(row)), valueFor(row) <= most)).join(" / ");
    rows.push([
      name,
      both(({ ms }) => ms),
      figure(sharp.ms),
      both(({ ms }) => ms / sharp.ms, 1.5),
      both(({ firstMs }) => firstMs),
      both(({ stallMs }) => stallMs, 20),
      both(({ megabytes }) => megabytes, 60),
    ]);
  }
  return markdownTable(rows);
}
