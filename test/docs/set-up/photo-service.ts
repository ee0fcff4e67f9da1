import * as tfn from "tfn";
import "./images.ts";

const model = tfn.sequential([
  tfn.input({ shape: [224, 224, 3] }),
  tfn.layers.globalAveragePooling2d(),
  tfn.layers.dense({ units: 5, name: "scores" }),
]);
await tfn.saveModel(model, "classifier.keras");
