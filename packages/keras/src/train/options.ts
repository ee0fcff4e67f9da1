/** Options are Keras's, in camel case. These check them, and turn them into its config and back. */
import { checkOptions, invalid } from "@tfn/core/internal";

/** An object as Keras serialises it. */
export interface KerasConfig {
  readonly module: string;
  readonly class_name: string;
  readonly config: Readonly<Record<string, unknown>>;
  readonly registered_name: null;
}

// The names that Keras spells in no regular way.
const KERAS_NAMES: Readonly<Record<string, string>> = {
  clipNorm: "clipnorm",
  clipValue: "clipvalue",
  globalClipNorm: "global_clipnorm",
};

const kerasName = (option: string): string =>
  KERAS_NAMES[option] ?? option.replace(/[A-Z\d]/g, (first) => `_${first.toLowerCase()}`);

export const toKeras = (module: string, className: string, options: object): KerasConfig => ({
  module,
  class_name: className,
  config: Object.fromEntries(
    Object.entries(options).map(([name, value]) => [kerasName(name), value]),
  ),
  registered_name: null,
});

/** The options named in `defaults`, from a Keras config. It may have no others but the `harmless`. */
export function fromKeras(
  { class_name, config }: Pick<KerasConfig, "class_name" | "config">,
  defaults: object,
  harmless: readonly string[],
): Record<string, unknown> {
  const names = Object.keys(defaults);
  const known = [...names.map(kerasName), ...harmless].map((name) => [name, true]);
  checkOptions(class_name, config, Object.fromEntries(known));
  return Object.fromEntries(names.map((name) => [name, config[kerasName(name)]]));
}

/** Refuses what `defaults` does not name, and fills in the rest. */
export function withDefaults<Options extends object>(
  owner: string,
  given: object | undefined,
  defaults: Options,
): Options {
  const entries = Object.entries(checkOptions(owner, given, defaults) ?? {});
  return { ...defaults, ...Object.fromEntries(entries.filter(([, value]) => value !== undefined)) };
}

const RANGES = {
  "at least 0": (value: number) => value >= 0,
  "above 0": (value: number) => value > 0,
  "from 0 to 1": (value: number) => value >= 0 && value <= 1,
  "at least 0 and below 1": (value: number) => value >= 0 && value < 1,
};

export function checkRange(
  range: keyof typeof RANGES,
  options: Readonly<Record<string, unknown>>,
): void {
  for (const [name, value] of Object.entries(options)) {
    if (Number.isFinite(value) && RANGES[range](value as number)) continue;
    invalid(`${name} must be a number ${range}, but is ${value}.`);
  }
}
