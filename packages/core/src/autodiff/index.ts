export { type CustomGradient, customGrad, type Save, stopGradient } from "./custom.ts";
export { grad, grads, valueAndGrad, valueAndGrads, variableGrads } from "./grad.ts";
