/** Initialisers, regularisers and constraints in files. */
import { unsupported } from "@tfn/core/internal";
import { DESCRIBED, type Role } from "../layers/described.ts";
import { type Described, findName, type Schema, snakeCase } from "../layers/options.ts";
import { isJsonObject, isKerasModule, type Json, type JsonObject } from "./config.ts";
import { honouredPart } from "./declared.ts";
import { readOptions, readValue } from "./read-values.ts";

/** Keras's names for these classes, beside their own in snake_case. */
const OTHER_NAMES: Readonly<Record<string, string>> = {
  uniform: "RandomUniform",
  normal: "RandomNormal",
  zero: "Zeros",
  one: "Ones",
  IdentityInitializer: "Identity",
  OrthogonalInitializer: "Orthogonal",
  STFTInitializer: "STFT",
  l1_l2: "L1L2",
};

const otherName = (name: string): string =>
  Object.hasOwn(OTHER_NAMES, name) ? OTHER_NAMES[name] : name;

/** These bear only on first values, and a file gives the weights their values. */
const HARMLESS_IN_INITIALIZERS = ["dtype", "verifyShape"];

/**
 * A user's own class or function gets a name that no built-in one has. The model runs without it,
 * and whatever needs it, such as training, refuses it by that name.
 */
const foreign = (name: string): Described => ({
  className: name.includes(">") ? name : `Custom>${name}`,
  config: {},
});

export function readObject(owner: string, role: Role, json: Json | undefined): Described | null {
  if (json === null || json === undefined) return null;
  const classes = DESCRIBED[role];
  if (!isJsonObject(json)) {
    const name = otherName(String(json));
    const className = Object.keys(classes).find((key) => key === name || snakeCase(key) === name);
    return className ? { className, config: {} } : foreign(name);
  }
  const { class_name: name, module, registered_name: registered, config } = json;
  if (name === "function") return foreign(String(config));
  const className = otherName(String(name));
  if (!isKerasModule(module) || !Object.hasOwn(classes, className))
    return foreign(String(registered ?? name));
  const options = readOptions(isJsonObject(config) ? config : {});
  const harmless = ["sharedObjectId", ...(role === "initializer" ? HARMLESS_IN_INITIALIZERS : [])];
  const subject = `the ${className} ${role} of ${owner}`;
  const honoured = honouredPart(subject, "option", options, classes[className], { harmless });
  return { className, config: withoutNulls(honoured) };
}

/** For a custom layer, and for tfn 0.1, which copied these from other files with all their keys. */
export function readCopiedObject(role: Role, json: JsonObject): Described {
  const given = readValue(json) as Described;
  const className = findName(DESCRIBED[role], given.className);
  if (!className) return given;
  const known = Object.entries(given.config ?? {}).filter(([key]) =>
    DESCRIBED[role][className].includes(key),
  );
  return { className, config: Object.fromEntries(known) };
}

const withoutNulls = (config: Schema): Schema =>
  Object.fromEntries(Object.entries(config).filter(([, value]) => value != null));

/** Undefined for a user's own initialiser, which the stored weights have made needless. */
export function writeObject(
  what: string,
  role: Role,
  given: string | Described,
  writeValue: (value: unknown) => Json | undefined,
): JsonObject | undefined {
  const { className: name, config } =
    typeof given === "string" ? { className: given, config: {} } : given;
  const className = findName(DESCRIBED[role], otherName(name));
  if (!className || className === "RadialConstraint") {
    if (role === "initializer") return undefined;
    unsupported(`Keras 3 cannot be given the ${what}, "${name}". Save a SavedModel instead.`);
  }
  // Keras has no default for a constant that it reads.
  const options: Schema = { value: 0, ...withoutNulls(config) };
  const entries = DESCRIBED[role][className].flatMap((key) => {
    const value = options[key];
    if (value === undefined) return [];
    return [[snakeCase(key), typeof value === "string" ? snakeCase(value) : writeValue(value)]];
  });
  return {
    module: `keras.${role}s`,
    class_name: className,
    config: Object.fromEntries(entries),
    registered_name: null,
  };
}
