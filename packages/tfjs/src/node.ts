/** In place of @tensorflow/tfjs-node. Nothing that it imports awaits, so `require` can load it. */
import * as tf from "@tensorflow/tfjs";
import { init } from "tfn";
import { compileGraphModels } from "./graph-model.ts";
import { io, node, version } from "./node/api.ts";
import { fileRouter } from "./node/file-system.ts";
import { ProgbarLogger } from "./node/progress.ts";
import { startAtOnce } from "./node/start.ts";
import { register } from "./register.ts";
import { startWith } from "./start-up.ts";

startWith(startAtOnce);
register(() => undefined);
tf.io.registerLoadRouter(fileRouter);
tf.io.registerSaveRouter(fileRouter);
tf.registerCallbackConstructor(1, ProgbarLogger);

export * from "@tensorflow/tfjs";
export { compileGraphModels, init, io, node, version };

const own = { init, io, compileGraphModels, node, version };
const { default: _, "module.exports": __, ...theirs } = tf as Record<string, unknown>;

/** What `require` and a default import give: a plain object, as tfjs-node's is. */
const whole = { ...theirs, ...own } as Omit<typeof tf, keyof typeof own> & typeof own;

export default whole;

/** @internal In the declarations it would hide every type from CommonJS. */
export { whole as "module.exports" };
