/** Every built-in layer, with each parameter of its constructor and its call off its default in turn. */
import type { Case, Keras, Parameter, Signature } from "../case.ts";
import { CORE_LAYERS } from "../tables/core.ts";
import { IMAGE_LAYERS } from "../tables/images.ts";
import { CALL_ARGUMENTS, OPTIONS, WEIGHT_OPTIONS } from "../tables/options.ts";
import { PREPROCESSING_LAYERS } from "../tables/preprocessing.ts";
import type { Arguments, Row, Rows, Usage, Values, Variant } from "../tables/row.ts";
import { SEQUENCE_LAYERS } from "../tables/sequences.ts";
import { SPATIAL_LAYERS } from "../tables/spatial.ts";

const ROWS: Rows = {
  ...CORE_LAYERS,
  ...SPATIAL_LAYERS,
  ...SEQUENCE_LAYERS,
  ...PREPROCESSING_LAYERS,
  ...IMAGE_LAYERS,
};

const MODULES = {
  2: ["keras.layers", "keras.layers.experimental", "keras.layers.experimental.preprocessing"],
  3: ["keras.layers"],
};

const keywords = (given: Arguments = {}): string[] =>
  Object.entries(given).map(([name, value]) => `${name}=${value}`);

const merged = (first: Usage, second: Usage): Usage => ({
  ...first,
  ...second,
  with: { ...first.with, ...second.with },
  calledWith: { ...first.calledWith, ...second.calledWith },
});

function codeOf(constructorPath: string, usage: Usage): string {
  const call = [usage.inputs, ...keywords(usage.calledWith)].join(", ");
  const result = `${usage.callee ?? "layer"}(${call})`;
  const lines = [
    `layer = ${constructorPath}(${keywords(usage.with).join(", ")})`,
    usage.prepare,
    `outputs = ${usage.isLast ? result : `probed(${result})`}`,
  ];
  return lines.filter(Boolean).join("\n");
}

/** What a case changes, and the names of the parameters among that. */
type Change = [variation: string, usage: Usage, options: string[]];

class LayerChanges {
  private readonly keras: Keras;
  private readonly signature: Signature;
  private readonly row: Row;

  constructor(keras: Keras, signature: Signature, row: Row) {
    this.keras = keras;
    this.signature = signature;
    this.row = row;
  }

  *all(): Iterable<Change> {
    const { inputs, uses = {} } = this.row;
    yield ["as it is", {}, []];
    const masked = inputs.replaceAll(/\bfeatures\(/g, "masked_features(");
    if (masked !== inputs) yield ["masked", { inputs: masked }, []];
    for (const [use, { only, ...usage }] of Object.entries(uses))
      if ((only ?? this.keras.version) === this.keras.version) yield [use, usage, []];
    yield* this.options();
    yield* this.callArguments();
  }

  private *options(): Iterable<Change> {
    const { options, hidden = {} } = this.row;
    // Keras 2 takes the activity regulariser of any layer out of **kwargs.
    const unlisted = ["activity_regularizer", ...Object.keys(hidden)]
      .filter((name) => !this.signature.parameters.some((listed) => listed.name === name))
      .map((name) => ({ name, default: null }));
    for (const parameter of [...this.signature.parameters, ...unlisted]) {
      const { name } = parameter;
      const role = WEIGHT_OPTIONS[name.replace(/.*_/, "")];
      const values = hidden[name] ?? options?.[name] ?? OPTIONS[name] ?? role;
      for (const { value, ...usage } of this.variants(parameter, values))
        yield [`${name}=${value}`, merged(usage, { with: { [name]: value } }), [name]];
    }
  }

  private *callArguments(): Iterable<Change> {
    const parameters = this.signature.call!.slice(1);
    for (const [position, parameter] of parameters.entries()) {
      const { name } = parameter;
      const values = this.row.call?.[name] ?? CALL_ARGUMENTS[name];
      for (const { value, ...usage } of this.variants(parameter, values)) {
        yield [`call ${name}=${value}`, merged(usage, { calledWith: { [name]: value } }), [name]];
        // The row's inputs include those that have no default.
        const before = parameters.slice(0, position).flatMap((skipped) => skipped.default ?? []);
        // Keras 3 takes only tensors by position.
        if (
          this.keras.version === 3 &&
          [...before, value].some((text) => /^(True|False)$/.test(text))
        )
          continue;
        const inputs = [usage.inputs ?? this.row.inputs, ...before, value].join(", ");
        yield [`call ${name}=${value} by position`, { ...usage, inputs }, [name]];
      }
    }
  }

  private variants({ name, default: fallback }: Parameter, values: Values[string] | undefined) {
    if (!values) this.keras.overlooked(`${this.signature.name}'s ${name}`);
    const { version } = this.keras;
    // A call's training flag is written to the file even when it is the default.
    const isDefault = (value: string): boolean =>
      name !== "training" && value.replaceAll('"', "'") === fallback && !this.row.with?.[name];
    return (Array.isArray(values) ? (values as Variant[]) : [])
      .map((variant) => (typeof variant === "string" ? { value: variant } : variant))
      .filter(({ value, only = version }) => only === version && !isDefault(value));
  }
}

function* casesOf(keras: Keras, path: string, signature: Signature): Iterable<Case> {
  const subject = signature.name;
  const row = ROWS[subject];
  if (!row) return keras.overlooked(subject);
  if ("unsaved" in row) return keras.leftOut(subject, row.unsaved);
  const counts = new Map<string, number>();
  for (const [change, usage, varied] of new LayerChanges(keras, signature, row).all()) {
    const count = (counts.get(change) ?? 0) + 1;
    counts.set(change, count);
    yield {
      subject,
      variation: count === 1 ? change : `${change} #${count}`,
      code: codeOf(path.replace("keras.", ""), merged(row, usage)),
      names: [...varied, ...Object.keys({ ...usage.with, ...usage.calledWith })],
    };
  }
}

export async function* cases(keras: Keras): AsyncIterable<Case> {
  const seen = new Set<string>();
  for (const module of MODULES[keras.version]) {
    for (const [exported, signature] of Object.entries(await keras.signatures(module))) {
      if (!signature.call || seen.has(signature.name)) continue;
      seen.add(signature.name);
      yield* casesOf(keras, `${module}.${exported}`, signature);
    }
  }
}
