/** The custom ops that the converter can write for a TensorArray. They take what TensorFlow's take. */

import { invalid } from "@tfn/core/internal";
import { dtypeOf } from "../file/tensors.ts";
import { onStored } from "./movement.ts";
import type { Translation, Translations } from "./operation.ts";

const givingItems = (name: string, port = 0): Translation =>
  onStored(name, (op) => ({ element_dtype: op.output(port).dtype }));

export const LISTS: Translations = {
  TensorListReserve: onStored("TensorListReserve", ({ def }) => ({
    element_dtype: dtypeOf(def.customOptions[0] ?? invalid("its options name no type.")),
  })),
  TensorListFromTensor: onStored("TensorListFromTensor"),
  TensorListSetItem: onStored("TensorListSetItem", () => ({ resize_if_index_out_of_bounds: true })),
  TensorListPushBack: onStored("TensorListPushBack"),
  TensorListGetItem: givingItems("TensorListGetItem"),
  TensorListPopBack: givingItems("TensorListPopBack", 1),
  TensorListStack: givingItems("TensorListStack"),
  TensorListLength: onStored("TensorListLength"),
  TensorListElementShape: onStored("TensorListElementShape", (op) => ({
    shape_type: op.output().dtype,
  })),
};
