/** Feeds a layer's `adapt` from one batch, or from many. */
import { Tensor, type TensorLike, tensor, tidy, type Values } from "@tfn/core";
import {
  breatheIfDue,
  invalid,
  isPlainObject,
  tensorsIn,
  whenReadable,
  withReadableBackend,
} from "@tfn/core/internal";

/** It changes nothing in the layer until `finish`. */
export interface Adapter {
  add(batch: Tensor): void;
  finish(): void;
}

/** Batches of values, or of `{ x, y }` with those as `x`. */
export type AdaptBatches =
  | AsyncIterable<unknown>
  | (Iterator<unknown> & Iterable<unknown>)
  | (() => Iterable<unknown> | AsyncIterable<unknown>);

export const isAdaptBatches = (data: unknown): data is AdaptBatches =>
  typeof data === "function" || Symbol.asyncIterator in Object(data) || "next" in Object(data);

/** An adapter has to read what it computes. */
const reading = (body: () => void): void => tidy(() => withReadableBackend(body));

const asBatch = (values: unknown): Tensor =>
  values instanceof Tensor ? values : tensor(values as Values);

export function adaptAtOnce(adapter: Adapter, data: TensorLike): void {
  reading(() => {
    adapter.add(asBatch(data));
    adapter.finish();
  });
}

/** `explaining` names the layer in an error. */
export async function adaptToBatches(
  adapter: Adapter,
  batches: AdaptBatches,
  explaining: (body: () => void) => void,
): Promise<void> {
  let count = 0;
  for await (const batch of typeof batches === "function" ? batches() : batches) {
    const values = isPlainObject(batch) && "x" in batch ? batch.x : batch;
    await whenReadable(tensorsIn(values));
    explaining(() => {
      if (isPlainObject(values))
        invalid(
          `adapts to one tensor, but a batch has ${Object.keys(values).join(", ")}. Pick one with map.`,
        );
      reading(() => adapter.add(asBatch(values)));
    });
    count++;
    await breatheIfDue();
  }
  explaining(() =>
    count > 0 ? reading(() => adapter.finish()) : invalid("was given no batches."),
  );
}
