/** The tree of Python objects that `tf.saved_model.load` rebuilds. */
import type { PbfWriter } from "pbf";
import { DTYPES } from "../dtype.ts";
import {
  encodeMessage,
  writeEntry,
  writeNested,
  writeShape,
} from "../formats/tensorflow/encode-attr.ts";
import type { Port, SavedVariable } from "./program.ts";

/** A Python value, as what writes the fields of its StructuredValue. */
export type Structure = (pbf: PbfWriter) => void;

const nested = (pbf: PbfWriter, field: number, value: Structure): void =>
  writeNested(pbf, field, () => value(pbf));

export const NONE: Structure = (pbf) => writeNested(pbf, 1, () => {});

const text =
  (value: string): Structure =>
  (pbf) =>
    pbf.writeStringField(13, value);

const sequence =
  (field: number) =>
  (items: readonly Structure[]): Structure =>
  (pbf) =>
    writeNested(pbf, field, () => {
      for (const item of items) nested(pbf, 1, item);
    });

const list = sequence(51);
export const tuple = sequence(52);

export const tensorSpec =
  ([name, { dtype, shape }]: Port): Structure =>
  (pbf) =>
    writeNested(pbf, 33, () => {
      pbf.writeStringField(1, name);
      writeShape(pbf, 2, shape);
      pbf.writeVarintField(3, DTYPES[dtype].code);
    });

export const specsByName =
  (ports: readonly Port[]): Structure =>
  (pbf) =>
    writeNested(pbf, 53, () => {
      for (const port of ports) writeEntry(pbf, 1, port[0], () => nested(pbf, 2, tensorSpec(port)));
    });

const argSpec =
  (names: readonly string[]): Structure =>
  (pbf) =>
    writeNested(pbf, 54, () => {
      pbf.writeStringField(1, "FullArgSpec");
      const fields = {
        args: list(names.map(text)),
        varargs: NONE,
        varkw: NONE,
        defaults: NONE,
        kwonlyargs: list([]),
        kwonlydefaults: NONE,
        annotations: specsByName([]),
      };
      for (const [key, value] of Object.entries(fields))
        writeEntry(pbf, 2, key, () => nested(pbf, 2, value));
    });

export interface PythonObject {
  readonly children?: readonly (readonly [name: string, child: PythonObject])[];
  /** A variable's key in the checkpoint. */
  readonly checkpointKey?: string;
  /** Writes the SavedObject's kind. */
  write(pbf: PbfWriter): void;
}

/** A function of the library, as Python calls it. */
export interface ConcreteFunction {
  readonly name: string;
  readonly captures: readonly PythonObject[];
  readonly positional: readonly Port[];
  readonly keywords: readonly Port[];
  readonly result: Structure;
}

export const container = (
  identifier: string,
  children: PythonObject["children"] = [],
): PythonObject => ({
  children,
  write: (pbf) =>
    writeNested(pbf, 4, () => {
      pbf.writeStringField(1, identifier);
      writeNested(pbf, 2, () => {
        pbf.writeVarintField(1, 1);
        pbf.writeVarintField(2, 1);
      });
    }),
});

export const listObject = (items: readonly PythonObject[]): PythonObject =>
  container(
    "trackable_list_wrapper",
    items.map((item, index) => [`${index}`, item]),
  );

export const variableObject = (
  { name, trainable, value }: SavedVariable,
  checkpointKey: string,
): PythonObject => ({
  checkpointKey,
  write: (pbf) =>
    writeNested(pbf, 7, () => {
      pbf.writeVarintField(1, DTYPES[value.dtype].code);
      writeShape(pbf, 2, value.shape);
      pbf.writeBooleanField(3, trainable);
      pbf.writeStringField(6, name.replace(/[^\w./-]/g, "_"));
    }),
});

export const resourceObject = (children: PythonObject["children"] = []): PythonObject => ({
  children,
  write: (pbf) => writeNested(pbf, 10, () => {}),
});

/** A `tf.function`, which converts its arguments to tensors. */
export const functionObject = ({ name, positional }: ConcreteFunction): PythonObject => ({
  write: (pbf) =>
    writeNested(pbf, 6, () => {
      pbf.writeStringField(1, name);
      writeNested(pbf, 2, () => {
        nested(pbf, 1, argSpec(positional.map(([argument]) => argument)));
        nested(pbf, 5, tuple(positional.map(tensorSpec)));
      });
    }),
});

export const signatureObject = ({ name, keywords }: ConcreteFunction): PythonObject => ({
  write: (pbf) =>
    writeNested(pbf, 8, () => {
      pbf.writeStringField(1, name);
      for (const [keyword] of keywords) pbf.writeStringField(2, keyword);
      pbf.writeVarintField(3, keywords.length === 1 ? 1 : 0);
    }),
});

export class ObjectGraph {
  private readonly ids: Map<PythonObject, number>;
  private readonly functions: readonly ConcreteFunction[];

  constructor(root: PythonObject, functions: readonly ConcreteFunction[]) {
    this.functions = functions;
    this.ids = new Map([[root, 0]]);
    for (const { children = [] } of this.ids.keys()) {
      for (const [, child] of children)
        if (!this.ids.has(child)) this.ids.set(child, this.ids.size);
    }
  }

  /** Writes the fields of a SavedObjectGraph. */
  write(pbf: PbfWriter): void {
    this.writeNodes(pbf, (object) => object.write(pbf));
    for (const { name, captures, positional, keywords, result } of this.functions) {
      writeEntry(pbf, 2, name, () =>
        writeNested(pbf, 2, () => {
          for (const object of captures) pbf.writeVarintField(2, this.ids.get(object) as number);
          nested(pbf, 3, tuple([tuple(positional.map(tensorSpec)), specsByName(keywords)]));
          nested(pbf, 4, result);
        }),
      );
    }
  }

  /** The TrackableObjectGraph, by which Python matches the checkpoint's values to the objects. */
  encodeForCheckpoint(): Uint8Array {
    return encodeMessage((pbf) =>
      this.writeNodes(pbf, ({ checkpointKey }) => {
        if (!checkpointKey) return;
        writeNested(pbf, 2, () => {
          pbf.writeStringField(1, "VARIABLE_VALUE");
          pbf.writeStringField(3, checkpointKey);
        });
      }),
    );
  }

  private writeNodes(pbf: PbfWriter, writeOwn: (object: PythonObject) => void): void {
    for (const object of this.ids.keys()) {
      writeNested(pbf, 1, () => {
        for (const [name, child] of object.children ?? []) {
          writeNested(pbf, 1, () => {
            pbf.writeVarintField(1, this.ids.get(child) as number);
            pbf.writeStringField(2, name);
          });
        }
        writeOwn(object);
      });
    }
  }
}
