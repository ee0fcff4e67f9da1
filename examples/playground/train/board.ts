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
const KEY_STEP = 0.05;
const MOVES: Readonly<Record<string, readonly number[]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** `isStart` is false for the later points of one stroke. */
type Paint = (x: number, y: number, isStart: boolean) => void;

export class Board {
  readonly element = h("canvas", {
    className: "board",
    width: SIDE,
    height: SIDE,
    role: "application",
    tabIndex: 0,
    ariaLabel:
      "The points, and the network's guess between them. Arrow keys move, and Enter adds a point.",
  });
  private readonly tints = new OffscreenCanvas(GRID, GRID);
  private points: readonly Point[] = [];
  /** Where the keyboard would add a point. */
  private cursor = [0, 0];

  constructor(onPaint: Paint) {
    const { element } = this;
    const paint = ({ offsetX, offsetY }: PointerEvent, isStart: boolean): void => {
      const [x, y] = [
        (2 * offsetX) / element.clientWidth - 1,
        1 - (2 * offsetY) / element.clientHeight,
      ];
      if (Math.abs(x) <= 1 && Math.abs(y) <= 1) onPaint(x, y, isStart);
    };
    const isDrawing = ({ buttons, pointerType }: PointerEvent): boolean =>
      buttons === 1 && pointerType !== "touch";
    element.onpointerdown = (event) => void (isDrawing(event) && paint(event, true));
    element.onpointermove = (event) => void (isDrawing(event) && paint(event, false));
    // A finger that scrolls is cancelled, so only a tap comes up.
    element.onpointerup = (event) => void (event.pointerType === "touch" && paint(event, true));
    element.onfocus = element.onblur = () => this.repaint();
    element.onkeydown = (event) => {
      const move = MOVES[event.key];
      if (move)
        this.cursor = this.cursor.map((at, axis) =>
          Math.max(-1, Math.min(1, at + KEY_STEP * move[axis])),
        );
      else if (event.key === "Enter" || event.key === " ")
        onPaint(this.cursor[0], this.cursor[1], true);
      else return;
      event.preventDefault();
      this.repaint();
    };
  }

  draw(points: readonly Point[], beliefs: Float32Array): void {
    const image = new ImageData(GRID, GRID);
    for (const [cell, chance] of beliefs.entries()) {
      const tint = STRONGEST_TINT * Math.abs(2 * chance - 1);
      image.data.set([...COLOURS[chance > 0.5 ? 1 : 0], tint], 4 * cell);
    }
    this.tints.getContext("2d")?.putImageData(image, 0, 0);
    this.points = points;
    this.repaint();
  }

  private repaint(): void {
    const { points, cursor } = this;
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
    if (!this.element.matches(":focus-visible")) return;
    pen.strokeStyle = getComputedStyle(this.element).color;
    pen.strokeRect(((cursor[0] + 1) * SIDE) / 2 - 16, ((1 - cursor[1]) * SIDE) / 2 - 16, 32, 32);
  }
}
