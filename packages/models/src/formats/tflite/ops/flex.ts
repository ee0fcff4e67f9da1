/** Flex ops, which are TensorFlow's own, and the few of them that the converter writes as custom ops. */

import { fromBinary, GRAPH, invalid, Message, unsupported } from "@tfn/core/internal";
import { AttrDecoder } from "../../tensorflow/decode-attr.ts";
import type { Value } from "../../tensorflow/emitter.ts";
import { legacyRewrite, renamed } from "../../tensorflow/legacy-ops.ts";
import { NodeDef } from "../../tensorflow/node-def.ts";
import type { OperatorDef } from "../file/file.ts";
import { NamedOptions, readFlexBuffer } from "../file/flexbuffer.ts";
import type { Operation, Translation, Translations } from "./operation.ts";

const PREFIX = "Flex";

/** The name of TensorFlow's op, if this is a Flex op. */
export const flexOpOf = ({ op, isCustom }: OperatorDef): string | undefined =>
  isCustom && op.startsWith(PREFIX) ? op.slice(PREFIX.length) : undefined;

/** The options are the op's name and a NodeDef. */
export function flex(op: Operation): readonly Value[] {
  const options = readFlexBuffer(op.def.customOptions);
  const bytes = Array.isArray(options) && options[1];
  if (!(bytes instanceof Uint8Array)) invalid("its options hold no NodeDef.");
  const decoder = new AttrDecoder((name) => op.scope.file.functionNamed(name));
  const node = new NodeDef(Message.of(GRAPH, "NodeDef", fromBinary(bytes)), 0, decoder);
  const name = flexOpOf(op.def) as string;
  const inputs = op.ports.map((port) => op.stored(port));
  const results = (legacyRewrite(name) ?? renamed(name))(op.to, node, inputs);
  // An op that cannot be run has one result for all.
  return op.def.outputs.map(
    (_, port) => results[results[0]?.dtype ? port : 0] ?? invalid(`it has no output ${port}.`),
  );
}

const volumePool =
  (name: string): Translation =>
  (op) => {
    const options = new NamedOptions(op.def.customOptions);
    if (options.text("data_format") !== "NDHWC") unsupported("channels first");
    const [ksize, strides] = [options.numbers("ksize"), options.numbers("strides")];
    return op.to.one(name, [op.real(0)], { ksize, strides, padding: options.text("padding") });
  };

export const TENSORFLOW_CUSTOM: Translations = {
  AveragePool3D: volumePool("AvgPool3D"),
  AvgPool3D: volumePool("AvgPool3D"),
  MaxPool3D: volumePool("MaxPool3D"),
  AudioSpectrogram(op) {
    const options = new NamedOptions(op.def.customOptions);
    return op.to.one("AudioSpectrogram", [op.real(0)], {
      window_size: options.number("window_size"),
      stride: options.number("stride"),
      magnitude_squared: options.number("magnitude_squared", 0) !== 0,
    });
  },
  Mfcc(op) {
    const options = new NamedOptions(op.def.customOptions);
    const names = [
      "upper_frequency_limit",
      "lower_frequency_limit",
      "filterbank_channel_count",
      "dct_coefficient_count",
    ];
    const attrs = Object.fromEntries(names.map((name) => [name, options.number(name)]));
    return op.to.one("Mfcc", [op.real(0), op.scalar(1)], attrs);
  },
};
