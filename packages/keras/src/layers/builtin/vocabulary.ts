/** What StringLookup, IntegerLookup and TextVectorization share. */

import {
  add,
  cast,
  executeOp,
  keep,
  mul,
  where as select,
  type Tensor,
  TfnError,
  tensor,
  tidy,
} from "@tfn/core";
import { activeBackend, type Backend, eagerly, invalid, op } from "@tfn/core/internal";
import type { Adapter } from "../adapting.ts";
import type { Layer } from "../layer.ts";
import { repeated } from "../math.ts";
import { optional } from "../options.ts";
import { hashToBuckets, type OutputMode, type Salt } from "./encoding.ts";

export type Token = string | number | bigint;

export const vocabularyOptions = {
  maxTokens: optional<number>(),
  padToMaxTokens: false,
  /** The special tokens may be left off its front. */
  vocabulary: optional<readonly Token[]>(),
  idfWeights: optional<readonly number[]>(),
  /** With the special tokens. It gives a file's layer its shape before the tokens are read. */
  vocabularySize: optional<number>(),
};

export interface VocabularyConfig {
  readonly maxTokens: number | null;
  readonly padToMaxTokens: boolean;
  readonly outputMode: OutputMode;
  readonly vocabularySize: number | null;
  vocabulary: readonly Token[] | null;
  idfWeights: readonly number[] | null;
}

export interface Indexing {
  readonly dtype: "string" | "int64";
  readonly maskToken: Token | null;
  readonly oovToken: Token;
  readonly numOovIndices: number;
  readonly invert?: boolean;
  readonly oovMethod?: string;
  readonly salt?: Salt | null;
}

export const hasVocabulary = (layer: Layer): layer is Layer<VocabularyConfig> =>
  layer.kind.module !== undefined && "vocabulary" in (layer.config as object);

const UNKNOWN = -1;

type Counts = Map<Token, { uses: number; documents: number; lastDocument: number }>;

/** Numbers tokens: the mask token first, then the slots for unknown tokens, then the rest. */
export class Vocabulary implements Disposable {
  private readonly config: VocabularyConfig;
  private readonly indexing: Indexing;
  private cached: { table: Tensor; backend: Backend; words: unknown } | undefined;

  constructor(config: VocabularyConfig, indexing: Indexing) {
    this.config = config;
    this.indexing = indexing;
  }

  /** How wide an encoded vector is. */
  get depth(): number {
    const { padToMaxTokens, maxTokens, vocabulary, vocabularySize } = this.config;
    if (padToMaxTokens && maxTokens) return maxTokens;
    return (!vocabulary && vocabularySize) || this.special.length + this.words.length;
  }

  /** Gives numbers for tokens or, if inverted, tokens for numbers. `x` may have any shape. */
  lookUp(x: Tensor): Tensor {
    const { dtype, oovToken, numOovIndices, invert, oovMethod, salt = null } = this.indexing;
    const keys = dtype === "string" && !invert ? x : cast(x, "int64");
    const fallback = invert
      ? tensor(oovToken, null, dtype)
      : tensor(numOovIndices === 1 ? this.firstOov : UNKNOWN, null, "int64");
    const found = op("LookupTableFindV2", [this.table(), keys, fallback]);
    if (invert || numOovIndices === 1) return found;
    const isUnknown = op("Equal", [found, UNKNOWN]);
    if (numOovIndices === 0) {
      const allKnown = op("LogicalNot", [op("Any", [op("Reshape", [isUnknown, [-1]]), 0])]);
      executeOp("Assert", [
        allKnown,
        ["a value is not in the vocabulary, and numOovIndices is 0:", x],
      ]);
      return found;
    }
    const byRemainder = dtype === "int64" && oovMethod !== "farmhash";
    const slot = byRemainder
      ? op("FloorMod", [keys, numOovIndices])
      : hashToBuckets(keys, numOovIndices, salt);
    return select(isUnknown, add(slot, this.firstOov), found);
  }

  /** Applies the inverse document frequencies, if the layer has them. */
  weigh(counts: Tensor): Tensor {
    const { outputMode, vocabulary } = this.config;
    return outputMode === "tf_idf" && vocabulary ? mul(counts, this.idfWeights) : counts;
  }

  /** One for each place in an encoded vector. */
  get idfWeights(): number[] {
    const given = this.config.idfWeights ?? invalid("needs idfWeights, or a call of adapt.");
    const mean = given.reduce((sum, weight) => sum + weight, 0) / given.length;
    const weights =
      given.length === this.words.length
        ? [...repeated(this.special.length, mean), ...given]
        : given;
    return [...weights, ...repeated(Math.max(this.depth - weights.length, 0), 0)];
  }

  /** By their numbers. */
  tokens(withSpecial: boolean): Token[] {
    const plain = (token: Token): Token =>
      typeof token === "bigint" && Number.isSafeInteger(Number(token)) ? Number(token) : token;
    return [...(withSpecial ? this.special : []), ...this.words].map(plain);
  }

  /** Takes the commonest tokens of the documents in all batches. */
  adapter(documentsIn: (batch: Tensor) => Iterable<readonly Token[]>): Adapter {
    const counts: Counts = new Map();
    let total = 0;
    return {
      add(batch) {
        for (const tokens of documentsIn(batch)) {
          total++;
          for (const token of tokens) {
            const entry = counts.get(token) ?? { uses: 0, documents: 0, lastDocument: 0 };
            if (entry.uses++ === 0) counts.set(token, entry);
            if (entry.lastDocument < total) entry.documents++;
            entry.lastDocument = total;
          }
        }
      },
      finish: () => this.learn(counts, total),
    };
  }

  private learn(counts: Counts, total: number): void {
    const reserved = [this.indexing.maskToken, this.indexing.oovToken].map(String);
    const ranked = [...counts]
      .filter(([token]) => !reserved.includes(String(token)))
      .sort(([a, first], [b, second]) => second.uses - first.uses || (a < b ? 1 : -1))
      .slice(0, (this.config.maxTokens ?? Infinity) - this.special.length);
    this.config.vocabulary = ranked.map(([token]) => token);
    if (this.config.outputMode !== "tf_idf") return;
    this.config.idfWeights = ranked.map(([, entry]) => Math.log(1 + total / (1 + entry.documents)));
  }

  [Symbol.dispose](): void {
    this.cached?.table.dispose();
  }

  private get firstOov(): number {
    return Number(this.indexing.maskToken !== null && this.config.outputMode === "int");
  }

  private get special(): Token[] {
    const { maskToken, oovToken, numOovIndices } = this.indexing;
    return [...repeated(this.firstOov, maskToken as Token), ...repeated(numOovIndices, oovToken)];
  }

  private get words(): readonly Token[] {
    const { vocabulary, vocabularySize } = this.config;
    if (!vocabulary && vocabularySize) return [];
    if (!Array.isArray(vocabulary)) {
      throw new TfnError(
        "FAILED_PRECONDITION",
        "has no vocabulary. Give it a list of tokens, or call adapt first.",
      );
    }
    const { special } = this;
    const hasSpecial = special.every((token, at) => String(token) === String(vocabulary[at]));
    return hasSpecial ? vocabulary.slice(special.length) : vocabulary;
  }

  private table(): Tensor {
    const [backend, words] = [activeBackend(), this.config.vocabulary];
    if (this.cached?.backend !== backend || this.cached.words !== words) {
      const table = eagerly(() => tidy(() => keep(this.createTable())));
      this.cached?.table.dispose();
      this.cached = { table, backend, words };
    }
    return this.cached.table;
  }

  private createTable(): Tensor {
    const { dtype, maskToken, invert } = this.indexing;
    const start = this.special.length;
    const entries = new Map<Token, number>();
    this.words.forEach((word, index) => {
      if (entries.has(word)) invalid(`the vocabulary holds ${JSON.stringify(String(word))} twice.`);
      entries.set(word, start + index);
    });
    // Outside "int" mode the mask token is numbered past the end, where encoding drops it.
    if (maskToken !== null) entries.set(maskToken, this.firstOov ? 0 : this.depth);
    const columns = [
      tensor([...entries.keys()], null, dtype),
      tensor([...entries.values()], null, "int64"),
    ];
    const [keys, values] = invert ? columns.reverse() : columns;
    const table = op("AnonymousHashTable", [], {
      key_dtype: keys.dtype,
      value_dtype: values.dtype,
    });
    if (entries.size > 0) executeOp("LookupTableImportV2", [table, keys, values]);
    return table;
  }
}
