/** Turns the command line's NAME=VALUE arguments into a model's inputs. */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { type Tensor, TfnError, tensor } from "@tfn/core";
import { invalid } from "@tfn/core/internal";
import {
  blameFile,
  inputKeyFor,
  listNames,
  parsing,
  type Signature,
  soleInputOf,
  startsWith,
  type TensorInfo,
} from "@tfn/models/internal";
import { type PixelRange, tensorFromImage } from "./image.ts";
import { isRecord, parseJson, tensorFromJson } from "./json.ts";
import { tensorFromNpy } from "./npy.ts";
import { inputsOfRows, rowsOfCsv, unwrapRequest } from "./records.ts";

type Infos = Signature["inputs"];

interface InputSettings {
  readonly signature: string;
  readonly pixelRange: PixelRange | undefined;
}

const IMAGE_NAME = /\.(png|jpe?g|gif|bmp|webp)$/i;
const IMAGE_START = /^(.PNG|\uFFFD{3}|GIF8|BM|RIFF)/;
const JSON_START = /^\s*([[{"]|-?[\d.]+(e[+-]?\d+)?\s*$|true$|false$)/i;

const soleInput = (infos: Infos, value: string): string =>
  soleInputOf(infos) ??
  invalid(
    `Say which input ${value} is, as NAME=${value}. The model's inputs: ${listNames(Object.keys(infos))}.`,
  );

async function bytesOf(value: string): Promise<Uint8Array> {
  if (value === "-") return buffer(process.stdin);
  if (existsSync(value)) return readFile(value);
  if (JSON_START.test(value)) return new TextEncoder().encode(value);
  throw new TfnError(
    "NOT_FOUND",
    'there is no such file. To give a value itself, write it as JSON: [[1, 2]], or "text" in quotes.',
    { file: value },
  );
}

/** A string input takes any file but JSON whole: an encoded image, a text, a tf.Example. */
const fileAsString = (bytes: Uint8Array, { shape }: TensorInfo): Tensor =>
  tensor([bytes], shape?.map(() => 1) ?? [], "string");

async function readValue(
  name: string | undefined,
  value: string,
  infos: Infos,
  { signature, pixelRange }: InputSettings,
): Promise<[string, Tensor][]> {
  const bytes = await bytesOf(value);
  const one = async (
    make: (info: TensorInfo) => Tensor | Promise<Tensor>,
  ): Promise<[string, Tensor][]> => {
    const key = inputKeyFor(infos, name ?? soleInput(infos, value));
    try {
      return [[key, await make(infos[key])]];
    } catch (error) {
      throw blameFile(value, "input file", error);
    }
  };
  if (startsWith(bytes, /^.NUMPY/) || /\.npy$/i.test(value))
    return one((info) => tensorFromNpy(bytes, info));
  const isJson = /\.json$/i.test(value) || !existsSync(value);
  const isTable = /\.(csv|tsv)(\.gz)?$/i.test(value);
  const wantsString =
    !isJson &&
    !isTable &&
    infos[inputKeyFor(infos, name ?? soleInput(infos, value))].dtype === "string";
  if (wantsString) return one((info) => fileAsString(bytes, info));
  if (IMAGE_NAME.test(value) || (!isJson && !isTable && startsWith(bytes, IMAGE_START))) {
    return one((info) =>
      tensorFromImage(bytes, info, pixelRange, (note) => console.error(`${value}: ${note}`)),
    );
  }
  if (/\.(npz|xlsx?)$/i.test(value)) {
    const message =
      "an input file is .npy, JSON, CSV or an image. Save each array with numpy.save, or a sheet as CSV.";
    throw new TfnError("UNSUPPORTED", message, { file: value });
  }

  const read = <T>(body: () => T): T => parsing(value, "JSON text in UTF-8", body);
  const json = isTable
    ? await rowsOfCsv(
        bytes,
        value,
        name === undefined ? infos : { [name]: infos[inputKeyFor(infos, name)] },
      )
    : read(() =>
        unwrapRequest(
          parseJson(new TextDecoder("utf-8", { fatal: true }).decode(bytes)),
          infos,
          signature,
        ),
      );
  const isRows = isTable || (Array.isArray(json) && isRecord(json[0]));
  const isByName =
    name === undefined &&
    isRecord(json) &&
    (json.values === undefined || Object.hasOwn(infos, "values"));
  if (!isRows && !isByName) return one((info) => tensorFromJson(json, info));
  const byName = isRows
    ? read(() => inputsOfRows(json as never, infos, name && inputKeyFor(infos, name)))
    : json;
  return Object.entries(byName as object).map(([given, item]) => {
    const key = inputKeyFor(infos, given);
    return [
      key,
      parsing(`${value}, input ${JSON.stringify(key)}`, "input", () =>
        tensorFromJson(item, infos[key]),
      ),
    ];
  });
}

export async function readInputs(
  args: readonly string[],
  infos: Infos,
  settings: InputSettings,
): Promise<Record<string, Tensor>> {
  const inputs = new Map<string, Tensor>();
  for (const arg of args) {
    const [, name, value = arg] = (!existsSync(arg) && /^([^=[{"]+)=(.*)$/s.exec(arg)) || [];
    for (const [key, input] of await readValue(name, value, infos, settings)) {
      if (inputs.has(key)) invalid(`Input ${JSON.stringify(key)} was given twice.`);
      inputs.set(key, input);
    }
  }
  return Object.fromEntries(inputs);
}
