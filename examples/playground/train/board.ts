/** The points, over what the network believes about every place between them. */
import { h } from "../dom.ts";
import { isHeldOut, type Point } from "./datasets.ts";
import { GRID } from "./network.ts";

const SIDE = 880;
/** Blue and orange, by label. */
const COLOURS = [
  [47, 124, 246],
  [245, 130, 32],
];
const STRONGEST_TINT = 130;

export class Board {
  readonly element = h("canvas", {
    className: "board",
    width: SIDE,
    height: SIDE,
    role: "img",
    ariaLabel: "The points, and the network's guess between them",
  });
  private readonly tints = new OffscreenCanvas(GRID, GRID);

  constructor(onPaint: (x: number, y: number) => void) {
    const paint = ({ buttons, offsetX, offsetY }: PointerEvent): void => {
      const side = this.element.clientWidth;
      if (buttons === 1) onPaint((2 * offsetX) / side - 1, 1 - (2 * offsetY) / side);
    };
    this.element.onpointerdown = paint;
    this.element.onpointermove = paint;
  }

  draw(points: readonly Point[], beliefs: Float32Array): void {
    const image = new ImageData(GRID, GRID);
    for (const [cell, chance] of beliefs.entries()) {
      const tint = STRONGEST_TINT * Math.abs(2 * chance - 1);
      image.data.set([...COLOURS[chance > 0.5 ? 1 : 0], tint], 4 * cell);
    }
    this.tints.getContext("2d")?.putImageData(image, 0, 0);
    const pen = this.element.getContext("2d") as CanvasRenderingContext2D;
    pen.clearRect(0, 0, SIDE, SIDE);
    pen.drawImage(this.tints, 0, 0, SIDE, SIDE);
    pen.lineWidth = 3;
    for (const [index, { x, y, label }] of points.entries()) {
      const colour = `rgb(${COLOURS[label].join(" ")})`;
      [pen.fillStyle, pen.strokeStyle] = isHeldOut(index) ? ["white", colour] : [colour, "white"];
      pen.beginPath();
      pen.arc(((x + 1) * SIDE) / 2, ((1 - y) * SIDE) / 2, 8, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
  }
}
