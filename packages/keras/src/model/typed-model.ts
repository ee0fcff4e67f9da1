/** A model whose inputs and outputs the type checker knows. */
import type { DType, PartialShape, Tensor, TensorLike } from "@tfn/core";
import type { Model } from "../fit/types.ts";

interface PortType {
  readonly dtype: DType;
  readonly shape?: PartialShape;
  readonly optional?: boolean;
}

type PortTypes = Readonly<Record<string, PortType>>;

interface SignatureType {
  readonly inputs: PortTypes;
  readonly outputs: PortTypes;
}

/** A model's signatures, as `tfn types` writes them. */
export type ModelTypes = Readonly<Record<string, SignatureType>>;

type RequiredIn<Ports> = {
  [Name in keyof Ports]: Ports[Name] extends { readonly optional: true } ? never : Name;
}[keyof Ports];

/** `Name`, unless it is a union. */
type Sole<Name, All = Name> = Name extends unknown ? ([All] extends [Name] ? Name : never) : never;

type ValueFor<Ports extends PortTypes, Name> = Name extends keyof Ports
  ? TensorLike<Ports[Name]["dtype"]>
  : never;

type Inputs<Ports extends PortTypes, Needed extends keyof Ports> =
  | ({ readonly [Name in keyof Ports]?: ValueFor<Ports, Name> | undefined } & {
      readonly [Name in Needed]: ValueFor<Ports, Name>;
    })
  | ValueFor<Ports, Sole<keyof Ports> | Sole<RequiredIn<Ports>>>;

/** Inputs that some outputs do not need may be left out, which only the run can check. */
type InputsFor<Of extends SignatureType, Asked> = Inputs<
  Of["inputs"],
  keyof Of["outputs"] extends Asked ? RequiredIn<Of["inputs"]> : never
>;

type Outputs<Of extends SignatureType, Asked extends keyof Of["outputs"]> = {
  [Name in Asked]: Tensor<Of["outputs"][Name]["dtype"]>;
} & Disposable;

type Usual<Types> = "serving_default" extends keyof Types
  ? "serving_default" & keyof Types
  : keyof Types;

interface Choice<Name, Asked> {
  readonly signature?: Name;
  readonly outputs?: readonly Asked[];
}

/** What `loadModel` gives with `types`: a wrong name of an input, output or signature does not compile. */
export interface TypedModel<Types extends ModelTypes> extends Omit<Model, "run" | "apply"> {
  /** As `Model.run`. */
  run<
    const Name extends keyof Types = Usual<Types>,
    const Asked extends keyof Types[Name]["outputs"] = keyof Types[Name]["outputs"],
  >(
    inputs: NoInfer<InputsFor<Types[Name], Asked>>,
    options?: Choice<Name, Asked> & { readonly signal?: AbortSignal | undefined },
  ): Promise<NoInfer<Outputs<Types[Name], Asked>>>;
  /** As `Model.apply`. */
  apply<
    const Name extends keyof Types = Usual<Types>,
    const Asked extends keyof Types[Name]["outputs"] = keyof Types[Name]["outputs"],
  >(
    inputs: NoInfer<InputsFor<Types[Name], Asked>>,
    options?: Choice<Name, Asked>,
  ): NoInfer<Outputs<Types[Name], Asked>>;
  /** The same model, for functions that take any. */
  readonly untyped: Model;
}
