import {
  attach,
  type Filtering,
  isDepthwise,
  LINEAR,
  type Linear,
  type Product,
} from "@tfn/compiler";
import { lowers } from "../lowering.ts";
import { emitConvolution } from "./convolution.ts";
import { emitProduct } from "./product.ts";

export const lowerLinear = lowers(
  LINEAR,
  ({ geometry, inputs, outputs: [y] }, emit) => {
    const linear = attach(geometry, inputs);
    if (linear.operation.kind === "product") emitProduct(emit, linear as Linear<Product>, y);
    else emitConvolution(emit, linear as Linear<Filtering>, y);
  },
  // The depthwise kernels add no residual.
  ({ operation, roles }) =>
    operation.kind === "product" || !isDepthwise(operation) || !roles.includes("residual"),
);
