/** Draws each standard work's ratio, beside its target, as an SVG. */
import { onSide, ratioOf } from "./report.ts";
import type { Side } from "./roster.ts";
import { STANDARD_TARGETS } from "./targets.ts";
import type { Result } from "./work.ts";

const [LABEL, PLOT, ROW, TOP] = [100, 290, 26, 52];
const [LEAST, MOST] = [0.5, 128];
const COLORS = ["#2563eb", "#93c5fd"];
const TITLES: Record<Side, string> = { wasm: "WebAssembly in Chromium", native: "Native, in Node" };

/** Logarithmic, because the ratios span two orders of magnitude. */
const xOf = (ratio: number): number =>
  Math.round(LABEL + (PLOT * Math.log(Math.max(ratio, LEAST) / LEAST)) / Math.log(MOST / LEAST));

function panel(results: readonly Result[], side: Side): string[] {
  const works = Object.entries(STANDARD_TARGETS[side]);
  const bottom = TOP + works.length * ROW;
  const grid = [1, 2, 4, 8, 16, 32, 64].map(
    (ratio) =>
      `<path d="M${xOf(ratio)} ${TOP}V${bottom}" stroke="${ratio === 1 ? "#555" : "#e5e5e5"}"/><text x="${xOf(ratio)}" y="${bottom + 14}" text-anchor="middle">${ratio}×</text>`,
  );
  const rows = works.flatMap(([work, target], index) => {
    const y = TOP + index * ROW;
    const bars = COLORS.map((color, offset) => {
      const x = xOf(ratioOf(onSide(results, side), work, offset + 1) ?? 1);
      return `<rect x="${Math.min(x, xOf(1))}" y="${y + 4 + 9 * offset}" width="${Math.abs(x - xOf(1))}" height="8" fill="${color}"/>`;
    });
    return [
      `<text x="${LABEL - 6}" y="${y + 17}" text-anchor="end">${work}</text>`,
      ...bars,
      `<path d="M${xOf(target)} ${y + 1}v23" stroke="#dc2626" stroke-width="2"/>`,
    ];
  });
  return [
    `<text x="${LABEL}" y="${TOP - 8}" font-weight="bold">${TITLES[side]}</text>`,
    ...grid,
    ...rows,
  ];
}

export function chartOf(results: readonly Result[]): string {
  const [width, height] = [
    2 * (LABEL + PLOT) + 20,
    TOP + Object.keys(STANDARD_TARGETS.wasm).length * ROW + 24,
  ];
  const caption =
    "The fastest peer's time over tfn's. Dark: one thread. Light: two. Red: the target.";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="12">`,
    `<title>${caption}</title><rect width="100%" height="100%" fill="#fff"/><text x="12" y="20">${caption}</text>`,
    ...panel(results, "wasm"),
    `<g transform="translate(${LABEL + PLOT})">`,
    ...panel(results, "native"),
    "</g></svg>\n",
  ].join("\n");
}
