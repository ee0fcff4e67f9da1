/** Models and a picture, for somebody who has brought none. */
import * as tfn from "tfn";

export interface Sample {
  readonly name: string;
  load(options: tfn.LoadOptions): Promise<tfn.Model>;
  /** What its input holds at first, as text or JSON. */
  readonly text?: string;
}

const SOBEL = [
  [-1, 0, 1],
  [-2, 0, 2],
  [-1, 0, 1],
];

/** Sobel's filters, in the four directions, as a Keras model. */
async function edgeFinder(options: tfn.LoadOptions): Promise<tfn.Model> {
  const { layers } = tfn;
  using model = tfn.sequential([
    tfn.input({ shape: [null, null, 3], name: "image" }),
    layers.conv2d({ filters: 4, kernelSize: 3, useBias: false, activation: "relu" }),
    layers.conv2d({ filters: 3, kernelSize: 1, useBias: false, activation: "tanh", name: "edges" }),
  ]);
  const filters = SOBEL.map((row, y) =>
    row.map((across, x) => new Array(3).fill([across, -across, SOBEL[x][y], -SOBEL[x][y]])),
  );
  const colours = [
    [1, 0.2, 0.5],
    [0.1, 0.9, 0.7],
    [1, 0.7, 0.1],
    [0.2, 0.5, 1],
  ];
  model.setWeights([filters, [[colours]]]);
  return tfn.loadModel(await tfn.modelToBytes(model, "keras"), options);
}

export const SAMPLES: readonly Sample[] = [
  { name: "Edge finder", load: edgeFinder },
  {
    name: "Which language?",
    load: (options) => tfn.loadModel("languages/model.json", options),
    text: `def fibonacci(limit):
    a, b = 0, 1
    while a < limit:
        yield a
        a, b = b, a + b

if __name__ == "__main__":
    print([n for n in fibonacci(100) if n % 2 == 0])`,
  },
];

const SIDE = 256;
const HILLS = ["#8a5a9e", "#4b3a7c", "#1d1b3f"];

/** A sunset over hills. */
export function samplePicture(): Promise<Blob> {
  const canvas = new OffscreenCanvas(SIDE, SIDE);
  const pen = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  const sky = pen.createLinearGradient(0, 0, 0, SIDE);
  sky.addColorStop(0, "#5b8def");
  sky.addColorStop(0.6, "#ff9e7a");
  pen.fillStyle = sky;
  pen.fillRect(0, 0, SIDE, SIDE);
  pen.fillStyle = "#fff3c4";
  pen.arc(160, 100, 42, 0, 2 * Math.PI);
  pen.fill();
  for (const [ridge, colour] of HILLS.entries()) {
    pen.beginPath();
    pen.moveTo(0, SIDE);
    for (let x = 0; x <= SIDE; x++)
      pen.lineTo(x, 140 + 38 * ridge + 16 * Math.sin(x / 27 + 2 * ridge) + 5 * Math.sin(x / 9));
    pen.lineTo(SIDE, SIDE);
    pen.fillStyle = colour;
    pen.fill();
  }
  return canvas.convertToBlob();
}
