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

export interface LoadFlags
  extends Pick<InitOptions, "backend" | "threads">,
    Pick<LoadOptions, "tags" | "loader" | "trust" | "precision"> {
  readonly opLibrary?: readonly string[];
  readonly signature?: string;
  readonly output?: readonly string[];
}

export interface CallFlags extends LoadFlags {
  readonly input?: readonly string[];
  readonly pixelRange?: readonly number[];
}

export interface OpenModel extends Disposable {
  readonly model: Model;
  readonly signature: string;
  readonly loadMs: number;
}

export async function startBackend({ backend, threads, opLibrary = [] }: LoadFlags): Promise<void> {
  const { fallbackReason } = await init({ backend, threads });
  if (fallbackReason) console.error(`Using WebAssembly. ${fallbackReason}`);
  for (const library of opLibrary) loadOpLibrary(library);
}

export function loadWithFlags(where: string, flags: LoadFlags): Promise<Model> {
  const { tags, loader, trust, precision, output: outputs } = flags;
  const signatures = flags.signature === undefined ? undefined : [flags.signature];
  return withProgress("Loading", (onProgress) =>
    loadModel(where, { tags, loader, trust, precision, signatures, outputs, onProgress }),
  );
}

/** Starts the backend, and loads what the flags ask for. */
export async function openModel(where: string, flags: CallFlags): Promise<OpenModel> {
  await startBackend(flags);
  const startMs = performance.now();
  const model = await loadWithFlags(where, flags);
  const loadMs = performance.now() - startMs;
  try {
    const signature = chooseSignature(model.signatures, flags.signature);
    return { model, signature, loadMs, [Symbol.dispose]: () => model.dispose() };
  } catch (error) {
    model.dispose();
    throw error;
  }
}
