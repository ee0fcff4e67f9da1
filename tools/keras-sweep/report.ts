/** Counts the outcomes, and lists those that need a reader. */
import { KERAS_FAULTS } from "./keras-faults.ts";
import type { Format } from "./observation.ts";
import { type Outcome, VERDICTS } from "./outcome.ts";
import type { Outcomes, TitledCase } from "./sweep.ts";

const DIRECTIONS = { reading: "tfn reads", writing: "Keras 3 reads tfn's" } as const;

interface Row extends Outcome {
  readonly made: TitledCase;
  readonly format: Format;
  readonly direction: keyof typeof DIRECTIONS;
  /** Why Keras is wrong, where it is. */
  readonly excuse?: string;
}

function groupBy<Key>(rows: readonly Row[], keyOf: (row: Row) => Key): Map<Key, Row[]> {
  const groups = new Map<Key, Row[]>();
  for (const row of rows) groups.set(keyOf(row), [...(groups.get(keyOf(row)) ?? []), row]);
  return groups;
}

export class Report {
  private readonly rows: Row[] = [];

  add(made: TitledCase, format: Format, outcomes: Outcomes): void {
    for (const direction of ["reading", "writing"] as const) {
      const outcome = outcomes[direction];
      if (!outcome) continue;
      const row: Row = { ...outcome, made, format, direction };
      const line = `.${format} ${made.title} ${direction}: ${outcome.detail}`;
      const fault =
        outcome.verdict === "differ" && KERAS_FAULTS.find(({ pattern }) => pattern.test(line));
      this.rows.push(fault ? { ...row, verdict: "kerasWrong", excuse: fault.reason } : row);
    }
  }

  get hasDifferences(): boolean {
    return this.rows.some(({ verdict }) => verdict === "differ");
  }

  /** A fault in a table or a script would otherwise pass as something that Keras cannot do. */
  uncheckedSubjects(): string[] {
    const bySubject = groupBy(this.rows, ({ made }) => `Keras ${made.version}'s ${made.subject}`);
    return [...bySubject]
      .filter(([, rows]) => rows.every(({ verdict }) => verdict === "impossible"))
      .map(([subject]) => subject);
  }

  /** A line for each case with that verdict. Files and directions that ended alike share one. */
  list(verdict: string, describe?: (made: TitledCase) => string): string[] {
    const chosen = this.rows.filter((row) => row.verdict === verdict);
    const alike = groupBy(chosen, ({ made, detail }) => `${made.title} ${detail}`);
    return [...alike.values()].map((rows) => {
      const [{ made, detail, direction }] = rows;
      const formats = [...new Set(rows.map(({ format }) => `.${format}`))].join(" ");
      const line = `${verdict} (${formats}) ${made.title} ${direction}: ${detail ?? ""}`;
      return describe ? `${line}\n${describe(made)}` : line;
    });
  }

  excuses(): string[] {
    const excused = this.rows.filter(({ excuse }) => excuse);
    return [...groupBy(excused, ({ excuse }) => excuse)].map(
      ([excuse, rows]) => `Keras is wrong in ${rows.length} checks: ${excuse}`,
    );
  }

  /** In Markdown. It counts files: each case has two. */
  table(): string[] {
    const columns = Object.entries(DIRECTIONS).flatMap(([direction, heading]) =>
      [3, 2].map((version) => ({
        heading: `${heading}, from Keras ${version}`,
        rows: this.rows.filter(
          (row) => row.direction === direction && row.made.version === version,
        ),
      })),
    );
    const shown = columns.filter(({ rows }) => rows.length > 0);
    const counts = Object.entries(VERDICTS).map(([verdict, label]) => [
      label,
      ...shown.map(({ rows }) => rows.filter((row) => row.verdict === verdict).length),
    ]);
    const headings = ["Files", ...shown.map(({ heading }) => heading)];
    return [headings, headings.map(() => "---"), ...counts].map(
      (cells) => `| ${cells.join(" | ")} |`,
    );
  }
}
