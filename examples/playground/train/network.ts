/** Everything that the second tab asks of tfn. */
import * as tfn from "tfn";
import { isHeldOut, type Point } from "./datasets.ts";

export interface Design {
  readonly depth: number;
  readonly units: number;
  readonly activation: string;
}

export interface Scores {
  readonly loss: number;
  readonly testLoss: number;
  readonly testAccuracy: number;
}

/** The network is asked about this many places along each side of the square. */
export const GRID = 72;

const examples = (points: readonly Point[]): [number[][], number[][]] => [
  points.map(({ x, y }) => [x, y]),
  points.map(({ label }) => [label]),
];

export class Network {
  readonly model: tfn.Sequential;
  private readonly optimizer = tfn.train.adam();
  private readonly grid: tfn.Tensor;

  constructor({ depth, units, activation }: Design) {
    this.model = tfn.sequential([
      tfn.input({ shape: [2], name: "point" }),
      ...Array.from({ length: depth }, () => tfn.layers.dense({ units, activation })),
      tfn.layers.dense({ units: 1, activation: "sigmoid", name: "orange" }),
    ]);
    const { optimizer } = this;
    this.model.compile({ optimizer, loss: "binaryCrossentropy", metrics: ["accuracy"] });
    const at = (cell: number): number => (2 * cell + 1) / GRID - 1;
    this.grid = tfn.tensor(
      Array.from({ length: GRID * GRID }, (_, cell) => [
        at(cell % GRID),
        -at(Math.floor(cell / GRID)),
      ]),
    );
  }

  async trainEpoch(points: readonly Point[], learningRate: number): Promise<Scores> {
    this.optimizer.learningRate = learningRate;
    const [x, y] = examples(points.filter((_, index) => !isHeldOut(index)));
    const validationData = examples(points.filter((_, index) => isHeldOut(index)));
    const { history } = await this.model.fit(x, y, { validationData, verbose: false });
    return {
      loss: history.loss[0],
      testLoss: history.val_loss[0],
      testAccuracy: history.val_accuracy[0],
    };
  }

  /** The chance of orange at each place in the grid, row by row from the top. */
  async beliefs(): Promise<Float32Array> {
    using chances: tfn.Tensor<"float32"> = this.model.call(this.grid);
    return await chances.data();
  }

  dispose(): void {
    this.model.dispose();
    this.optimizer.dispose();
    this.grid.dispose();
  }
}
