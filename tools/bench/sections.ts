/** Which tables a suite's results make. */
import type { Section } from "./markdown.ts";
import { distinct, errorsTable, onSide, tableOf, threadGainTable } from "./report.ts";
import { PEERS } from "./roster.ts";
import { sizesTable } from "./sizes-report.ts";
import { SUITES } from "./suites.ts";
import type { Result, Work } from "./work.ts";

export function sectionsOf(
  suite: string,
  works: readonly Work[],
  results: readonly Result[],
): Section[] {
  const { showsErrors, isLong } = SUITES[suite];
  const counts = distinct(results.map(({ threads }) => threads)).join(" / ");
  const sections = distinct(results.map(({ peer }) => PEERS[peer].side)).map((side): Section => {
    const own = onSide(results, side);
    const { text, brief } = suite === "sizes" ? sizesTable(own) : tableOf(own, works, suite);
    const title = `${suite}, ${side}: median ms at ${counts} threads`;
    return { name: `${suite} ${side}`, title, text, brief: isLong ? brief : undefined };
  });
  if (showsErrors) {
    const title = `${suite}: the largest difference from float32, over the largest value`;
    const narrow = results.filter(({ peer }) => PEERS[peer].isOurs || suite !== "precision");
    sections.push({ name: `${suite} errors`, title, text: errorsTable(narrow) });
  }
  if (suite === "standard")
    sections.push({ name: "threads", title: "Two threads' gain", text: threadGainTable(results) });
  return sections.filter(({ text }) => text);
}
