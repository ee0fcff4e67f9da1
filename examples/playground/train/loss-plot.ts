import Plot from "uplot";
import { box } from "../dom.ts";
import type { Scores } from "./network.ts";

const HEIGHT = 240;
/** A logarithmic axis has no zero. */
const LEAST_LOSS = 1e-6;
const GREY = "#8a90a0";

export class LossPlot {
  readonly element = box("plot");
  private readonly plot: Plot;

  constructor() {
    const lines = { stroke: `${GREY}33`, width: 1 };
    const axis = { stroke: GREY, grid: lines, ticks: lines };
    // With the pointer elsewhere, the legend shows the latest epoch.
    const legend =
      (show: (value: number) => string): Plot.Series.Value =>
      ({ data }, value, series) => {
        const shown = value ?? data[series].at(-1);
        return shown == null ? "–" : show(shown);
      };
    const value = legend((loss) => loss.toPrecision(3));
    const options: Plot.Options = {
      width: 400,
      height: HEIGHT,
      scales: { x: { time: false }, y: { distr: 3 } },
      axes: [axis, { ...axis, size: 64, values: (_, ticks) => ticks }],
      series: [
        { label: "Epoch", value: legend(String) },
        { label: "Training", stroke: "#7c5cff", width: 2, value },
        { label: "Test", stroke: "#12b886", width: 2, value },
      ],
    };
    this.plot = new Plot(options, [[], [], []], this.element);
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width > 0) this.plot.setSize({ width: contentRect.width, height: HEIGHT });
    }).observe(this.element);
  }

  draw(history: readonly Scores[]): void {
    this.plot.setData([
      history.map((_, index) => index + 1),
      history.map(({ loss }) => Math.max(loss, LEAST_LOSS)),
      history.map(({ testLoss }) => Math.max(testLoss, LEAST_LOSS)),
    ]);
  }
}
