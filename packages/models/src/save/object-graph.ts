/** The tree of Python objects that `tf.saved_model.load` rebuilds. */

import {
  CHECKPOINT,
  DTYPES,
  encodeMessageInParts,
  type Fields,
  joinBytes,
  type Work,
} from "@tfn/core/internal";
import { shapeProto } from "../formats/tensorflow/encode-attr.ts";
import type { Port, SavedVariable } from "./program.ts";

/** A Python value. */
export type Structure = Fields<"StructuredValue">;

export const NONE: Structure = { noneValue: {} };

const list = (values: readonly Structure[]): Structure => ({ listValue: { values } });
export const tuple = (values: readonly Structure[]): Structure => ({ tupleValue: { values } });

export const tensorSpec = ([name, { dtype, shape }]: Port): Structure => ({
  tensorSpecValue: { name, shape: shapeProto(shape), dtype: DTYPES[dtype].code },
});

export const specsByName = (ports: readonly Port[]): Structure => ({
  dictValue: { fields: ports.map((port) => [port[0], tensorSpec(port)]) },
});

function argSpec(names: readonly string[]): Structure {
  const fields = {
    args: list(names.map((stringValue) => ({ stringValue }))),
    varargs: NONE,
    varkw: NONE,
    defaults: NONE,
    kwonlyargs: list([]),
    kwonlydefaults: NONE,
    annotations: specsByName([]),
  };
  return { namedTupleValue: { name: "FullArgSpec", values: Object.entries(fields) } };
}

export interface PythonObject {
  readonly children?: readonly (readonly [name: string, child: PythonObject])[];
  /** A variable's key in the checkpoint. */
  readonly checkpointKey?: string;
  readonly kind: Omit<Fields<"SavedObject">, "children">;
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
  kind: { userObject: { identifier, version: { producer: 1, minConsumer: 1 } } },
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
  kind: {
    variable: {
      dtype: DTYPES[value.dtype].code,
      shape: shapeProto(value.shape),
      trainable,
      name: name.replace(/[^\w./-]/g, "_"),
    },
  },
});

export const resourceObject = (children: PythonObject["children"] = []): PythonObject => ({
  children,
  kind: { resource: {} },
});

/** A `tf.function`, which converts its arguments to tensors. */
export const functionObject = ({ name, positional }: ConcreteFunction): PythonObject => ({
  kind: {
    function: {
      concreteFunctions: [name],
      functionSpec: {
        fullargspec: argSpec(positional.map(([argument]) => argument)),
        inputSignature: tuple(positional.map(tensorSpec)),
      },
    },
  },
});

export const signatureObject = ({ name, keywords }: ConcreteFunction): PythonObject => ({
  kind: {
    bareConcreteFunction: {
      concreteFunctionName: name,
      argumentKeywords: keywords.map(([keyword]) => keyword),
      allowedPositionalArguments: keywords.length === 1 ? 1 : 0,
    },
  },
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

  fields(): Fields<"SavedObjectGraph"> {
    return {
      nodes: Array.from(this.ids.keys(), (object) => ({
        children: this.childrenOf(object),
        ...object.kind,
      })),
      concreteFunctions: this.functions.map(({ name, captures, positional, keywords, result }) => [
        name,
        {
          boundInputs: captures.map((object) => this.ids.get(object) as number),
          canonicalizedInputSignature: tuple([
            tuple(positional.map(tensorSpec)),
            specsByName(keywords),
          ]),
          outputSignature: result,
        },
      ]),
    };
  }

  /** The TrackableObjectGraph, by which Python matches the checkpoint's values to the objects. */
  *encodeForCheckpoint(): Work<Uint8Array> {
    const nodes = Array.from(this.ids.keys(), (object) => {
      const { checkpointKey } = object;
      const attributes = checkpointKey ? [{ name: "VARIABLE_VALUE", checkpointKey }] : [];
      return { children: this.childrenOf(object), attributes };
    });
    return yield* joinBytes(
      yield* encodeMessageInParts(CHECKPOINT, "TrackableObjectGraph", { nodes }),
    );
  }

  private childrenOf({ children = [] }: PythonObject): Fields<"ObjectReference">[] {
    return children.map(([localName, child]) => ({ nodeId: this.ids.get(child), localName }));
  }
}
