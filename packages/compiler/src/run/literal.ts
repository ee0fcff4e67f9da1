import { Tensor } from "@tfn/core";
import { type HostTensor, Storage, specOf } from "@tfn/core/internal";
import type { Runner } from "./compiled-graph.ts";

/** A constant that is used outside the segments. It is copied to the backend once, not on each run. */
export function literalRunner({ dtype, shape, data }: HostTensor): Runner {
  const spec = specOf(dtype, shape);
  let storage: Storage | undefined;
  return {
    // biome-ignore lint/correctness/useYield: it never has to wait.
    *run() {
      storage ??= new Storage(spec, data).retain();
      return [new Tensor(spec, storage)];
    },
    dispose: () => storage?.release(),
  };
}
