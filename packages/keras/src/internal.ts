/** What tfn builds on. Not a public API. */

export { withDataParallel } from "./fit/data-parallel.ts";
export { fileVersionRecord, histogramRecord, scalarRecord } from "./fit/events.ts";
export { type Disk, setHost } from "./fit/host.ts";
export { formatLogs, logEpochs, overall } from "./fit/progress.ts";
export { LAYERS_FORMATS, loadModelWith, weightsLoader } from "./load.ts";
export { checkpointPointer, encodeCheckpoint, loadCheckpointWith } from "./save/checkpoint.ts";
export { encodeModel, SAVE_FORMATS } from "./save/model-files.ts";
export { withDefaults } from "./train/options.ts";
