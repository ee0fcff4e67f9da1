export { type CustomGradient, customGrad, type Save } from "./custom.ts";
export { grad, grads, valueAndGrad, valueAndGrads, variableGrads } from "./grad.ts";
