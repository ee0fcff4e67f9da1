/** The second tab: a network learns to tell two colours apart, an epoch to each frame. */
import * as tfn from "tfn";
import {
  box,
  button,
  Choice,
  card,
  download,
  field,
  figure,
  fill,
  h,
  hint,
  problem,
  select,
} from "../dom.ts";
import type { Sample } from "../run/samples.ts";
import { Board } from "./board.ts";
import { DATASETS, makePoints } from "./datasets.ts";
import { LossPlot } from "./loss-plot.ts";
import { Network, type Scores } from "./network.ts";

/** Training pauses itself after each this many. */
const EPOCHS_AT_A_TIME = 500;
const NEAREST_PAINTED = 0.04;
const FILE_NAME = "two-colours.keras";

export class TrainTab {
  readonly element: HTMLElement;
  private readonly depth = select([0, 1, 2, 3, 4], 2);
  private readonly units = select([2, 4, 8, 16, 32, 64], 32);
  private readonly activation = select(["relu", "tanh", "gelu", "sigmoid"]);
  private readonly learningRate = select([0.001, 0.003, 0.01, 0.03, 0.1], 0.01);
  private readonly brush = new Choice(["Blue", "Orange"], () => {});
  private readonly board = new Board((...stroke) => this.paint(...stroke));
  private readonly count = h("p", { className: "hint", role: "status" });
  /** How many points there were before each stroke. */
  private strokes: number[] = [];
  private readonly plot = new LossPlot();
  private readonly figures = box("figures");
  private readonly notice = box("stack");
  private readonly toggle = button(
    "Train",
    () => (this.isOn ? this.pause() : this.train()),
    "primary",
  );
  private points = makePoints(DATASETS[0]);
  private network = this.build();
  private history: Scores[] = [];
  private isOn = false;
  /** Settles when no epoch is in progress. */
  private epoch: Promise<unknown> = Promise.resolve();

  constructor(onOpen: (sample: Sample) => void) {
    const datasets = new Choice(DATASETS, (name) => {
      this.points = makePoints(name);
      this.strokes = [];
      this.reset();
    });
    for (const control of [this.depth, this.units, this.activation])
      control.onchange = () => this.reset();
    const open = (bytes: Uint8Array): void =>
      onOpen({
        name: FILE_NAME,
        load: (options) => tfn.loadModel(bytes, options),
        text: "[[0.3, -0.2]]",
      });
    this.element = box(
      "columns even",
      card(
        "Data",
        datasets.element,
        this.board.element,
        hint(
          "Draw or tap on it to add points, or use the arrow keys and Enter. Hollow ones are held out.",
        ),
        box(
          "row spread",
          this.count,
          box(
            "row",
            this.brush.element,
            button("Undo", () => this.undo()),
          ),
        ),
      ),
      box(
        "stack apart",
        card(
          "Network",
          box(
            "settings",
            field("Hidden layers", this.depth),
            field("Units in each", this.units),
            field("Activation", this.activation),
            field("Learning rate", this.learningRate),
          ),
          box(
            "row",
            this.toggle,
            button("Start over", () => this.reset()),
            button("Save .keras", () => this.save((bytes) => download(FILE_NAME, bytes))),
            button("Open in the first tab", () => this.save(open)),
          ),
          this.notice,
        ),
        card("Loss", this.figures, this.plot.element),
      ),
    );
    this.draw();
  }

  /** Settles once the epoch in progress has ended. */
  pause(): Promise<unknown> {
    this.isOn = false;
    this.toggle.textContent = "Train";
    return this.epoch;
  }

  private train(): void {
    this.isOn = true;
    this.toggle.textContent = "Pause";
    fill(this.notice);
    this.epoch = this.epoch.then(() => this.loop()).catch((error) => this.fail(error));
  }

  private async loop(): Promise<void> {
    while (this.isOn) {
      const { network } = this;
      const scores = await network.trainEpoch(this.points, Number(this.learningRate.value));
      if (network !== this.network) return;
      if (this.history.push(scores) % EPOCHS_AT_A_TIME === 0) this.pause();
      await this.draw();
      await new Promise(requestAnimationFrame);
    }
  }

  private build(): Network {
    return new Network({
      depth: Number(this.depth.value),
      units: Number(this.units.value),
      activation: this.activation.value,
    });
  }

  reset(): void {
    const { network, isOn } = this;
    this.pause();
    this.network = this.build();
    this.history = [];
    this.draw();
    // The old network may be in the middle of an epoch.
    this.epoch = this.epoch.then(() => {
      network.dispose();
      if (isOn) this.train();
    });
  }

  private paint(x: number, y: number, isStart: boolean): void {
    const last = this.points[this.points.length - 1];
    if (!isStart && Math.hypot(x - last.x, y - last.y) < NEAREST_PAINTED) return;
    if (isStart || this.strokes.length === 0) this.strokes.push(this.points.length);
    this.points.push({ x, y, label: this.brush.value === "Blue" ? 0 : 1 });
    this.draw();
  }

  private undo(): void {
    this.points = this.points.slice(0, this.strokes.pop());
    this.draw();
  }

  private save(use: (bytes: Uint8Array<ArrayBuffer>) => void): Promise<void> {
    return tfn.modelToBytes(this.network.model, "keras").then(use, (error) => this.fail(error));
  }

  private fail(error: unknown): void {
    this.pause();
    fill(this.notice, problem(error));
  }

  private async draw(): Promise<void> {
    const last = this.history.at(-1);
    fill(this.count, `${this.points.length} points`);
    this.plot.draw(this.history);
    fill(
      this.figures,
      figure("epochs", `${this.history.length}`),
      figure("training loss", last?.loss.toFixed(4) ?? "–"),
      figure("test loss", last?.testLoss.toFixed(4) ?? "–"),
      figure("test accuracy", last ? `${Math.round(100 * last.testAccuracy)}%` : "–"),
    );
    await this.network.beliefs().then(
      (beliefs) => this.board.draw(this.points, beliefs),
      (error) => this.fail(error),
    );
  }
}
