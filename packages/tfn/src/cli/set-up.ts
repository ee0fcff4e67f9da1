/** What `run` and `bench` do before they call a model. */
import { chooseSignature } from "@tfn/models/internal";
import {
  type InitOptions,
  init,
  type LoadOptions,
  loadModel,
  loadOpLibrary,
  type Model,
} from "../node.ts";
import { withProgress } from "./progress.ts";

export interface CallFlags
  extends Pick<InitOptions, "backend" | "threads">,
    Pick<LoadOptions, "tags" | "loader" | "trust"> {
  readonly opLibrary?: readonly string[];
  readonly input?: readonly string[];
  readonly signature?: string;
  readonly output?: readonly string[];
  readonly pixelRange: readonly number[];
}

export interface OpenModel extends Disposable {
  readonly model: Model;
  readonly signature: string;
  readonly loadMs: number;
}

/** Starts the backend, and loads what the flags ask for. */
export async function openModel(where: string, flags: CallFlags): Promise<OpenModel> {
  const { backend, threads, tags, loader, trust, output: outputs } = flags;
  const { fallbackReason } = await init({ backend, threads });
  if (fallbackReason) console.error(`Using WebAssembly. ${fallbackReason}`);
  for (const library of flags.opLibrary ?? []) loadOpLibrary(library);

  const signatures = flags.signature === undefined ? undefined : [flags.signature];
  const startMs = performance.now();
  const model = await withProgress("Loading", (onProgress) =>
    loadModel(where, { tags, loader, trust, signatures, outputs, onProgress }),
  );
  const loadMs = performance.now() - startMs;
  try {
    const signature = chooseSignature(model.signatures, flags.signature);
    return { model, signature, loadMs, [Symbol.dispose]: () => model.dispose() };
  } catch (error) {
    model.dispose();
    throw error;
  }
}
