/** Which ops a model may use: those that the backend has, and that stay inside the model. */

import { TfnError } from "@tfn/core";
import {
  type Backend,
  decodeText,
  hasTrait,
  isAbridged,
  isOutsideOp,
  libraryOpDef,
  type Node,
  opDefIfAny,
} from "@tfn/core/internal";

type Use = Pick<Node, "op" | "attrs">;

/** Attributes that may name a file, and the values that do not. */
const PLACES = Object.entries({
  output_stream: /^(std(out|err)|log\(\w+\))$/,
  descriptor_source: /^(local|bytes):\/\//,
  vocab_file: /^$/,
});

export function reachesOutside({ op, attrs }: Use): boolean {
  for (const [name, harmless] of PLACES) {
    const place = attrs[name] as string | Uint8Array | undefined;
    if (place && !harmless.test(typeof place === "string" ? place : decodeText(place))) return true;
  }
  return isOutsideOp(op) || libraryOpDef(op)?.mayReachOutside === true;
}

const distinctOps = (uses: readonly Use[]): string[] =>
  [...new Set(uses.map(({ op }) => op))].sort();

export function checkStaysInside(uses: readonly Use[], file: string): void {
  const ops = distinctOps(uses.filter(reachesOutside));
  if (ops.length === 0) return;
  const message = `the model uses ${ops.join(", ")}, which can reach files, the network or Python. If you trust it, load it with \`trust: true\`.`;
  throw new TfnError("PERMISSION_DENIED", message, { file });
}

function isRunnable({ op, attrs }: Use, backend: Backend): boolean {
  const def = opDefIfAny(op);
  if (!def) return false;
  // A file may leave a node's dtypes to its inputs. If those are an unknown op's, that is the one to name.
  const isUntyped = def.attrs.some(({ name, kind }) => kind === "type" && !attrs[name]);
  return isUntyped || backend.supports(op, attrs);
}

/** A placeholder is an input that was not given, which the call reports. */
export const missingOps = (uses: readonly Use[], backend: Backend): string[] =>
  distinctOps(
    uses.filter(
      ({ op, attrs }) =>
        op !== "Const" && !hasTrait(op, "placeholder") && !isRunnable({ op, attrs }, backend),
    ),
  );

const FOREIGN = "TFLite's ";

/** The name for a node that stands for an op which an importer could not translate. */
export const foreignOp = (what: string): string => FOREIGN + what;

export function checkSupported(uses: readonly Use[], backend: Backend, file: string): void {
  const ops = missingOps(uses, backend);
  if (ops.length === 0) return;
  const { name } = backend.info;
  const tensorflows = ops.filter((op) => !op.startsWith(FOREIGN));
  const custom = tensorflows.filter(
    (op) => !isAbridged() && !opDefIfAny(op.replace(/ on \w+$/, "")),
  );
  const advice = [
    custom.length > 0 &&
      `TensorFlow itself has no ${custom.join(", ")}: on the native backend, load the library that defines it with \`loadOpLibrary\` first.`,
    custom.length < tensorflows.length &&
      !backend.hasEveryOp &&
      (backend.howToGetEveryOp
        ? `libtensorflow has all of TensorFlow's ops. ${backend.howToGetEveryOp}`
        : "The native backend has all of TensorFlow's ops, once it has libtensorflow."),
    "To load only part of the model, pass `signatures` or `outputs`.",
  ];
  const message = `the ${name} backend lacks these ops, which the model needs: ${ops.join(", ")}. ${advice.filter(Boolean).join(" ")}`;
  throw new TfnError("UNSUPPORTED", message, { file });
}
