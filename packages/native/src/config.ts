/** TensorFlow's ConfigProto, for the eager context and for sessions. */
import { encodeMessage, writeNested } from "@tfn/core/internal";

const FIELD = { intraOpThreads: 2, interOpThreads: 5, gpuOptions: 6, allowSoftPlacement: 7 };
const ALLOW_GROWTH = 4;

/** Runs a graph's nodes on the calling thread, which spares a thread switch for each one. */
const ON_CALLING_THREAD = -1;

const config = (intraOpThreads: number, interOpThreads: number): Uint8Array =>
  encodeMessage((pbf) => {
    pbf.writeVarintField(FIELD.intraOpThreads, intraOpThreads);
    pbf.writeVarintField(FIELD.interOpThreads, interOpThreads);
    pbf.writeBooleanField(FIELD.allowSoftPlacement, true);
    // Otherwise TensorFlow takes all of a GPU's memory.
    writeNested(pbf, FIELD.gpuOptions, () => pbf.writeBooleanField(ALLOW_GROWTH, true));
  });

export const contextConfig = (threads: number): Uint8Array => config(threads, threads);
export const sessionConfig = (threads: number): Uint8Array => config(threads, ON_CALLING_THREAD);

const GRAPH_OPTIONS = 10;
const REWRITE_OPTIONS = 10;
const REMAPPING = 14;
const OFF = 2;

/** For one function. Remapping is the pass that fuses ops. */
export const grapplerConfig = (fuses: boolean): Uint8Array =>
  encodeMessage((pbf) => {
    if (fuses) return;
    writeNested(pbf, GRAPH_OPTIONS, () =>
      writeNested(pbf, REWRITE_OPTIONS, () => pbf.writeVarintField(REMAPPING, OFF)),
    );
  });
