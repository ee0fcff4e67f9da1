import { formatShape } from "@tfn/core/internal";
import type { LayersModel } from "./model.ts";

export function summarize(model: LayersModel): string {
  const count = (value: number): string => value.toLocaleString("en-US");
  const outputs = new Map(model.network.nodes.map((node) => [node.layer, node.outputs]));
  const rows = [
    ["Layer", "Class", "Output", "Weights"],
    ...model.layers.map((layer) => [
      layer.name,
      layer.className,
      (outputs.get(layer) ?? []).map(({ shape }) => formatShape(shape)).join(" "),
      count(layer.countParams()),
    ]),
  ];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const lines = rows.map((row) =>
    row
      .map((cell, column) =>
        column < 3 ? cell.padEnd(widths[column]) : cell.padStart(widths[column]),
      )
      .join("  "),
  );
  const trainable = model.trainableWeights.reduce((total, { size }) => total + size, 0);
  return `${lines.join("\n")}\n${count(model.countParams())} weights, ${count(trainable)} trainable`;
}
