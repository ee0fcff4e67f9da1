/** tfn's errors are written for programmers. This makes one fit for somebody who has only the page. */

/** Code, an option's name, a flag, or a kind of file that only the command line reads. */
const FOR_CODE =
  /`|\btfn\.\w|\w\(.*\)[.,]|\b(load|save)[A-Z]\w+|\bmax[A-Z]\w+|\s--\w|\.npy\b|^(Pass|Cast|Call) /;
/** A parser's own words, in brackets, where they quote bytes that are not text. */
const RAW_BYTES = / \([^(]*(\\u00[01]|[^\P{Cc}\n]|\uFFFD).*\)/su;

export function plainMessage(error: unknown): string {
  const message = error instanceof Error ? error.message : `${error}`;
  const [cause, ...rest] = message.replace(RAW_BYTES, "").split(/(?<=\.)\s+(?=[A-Z])/);
  return [cause, ...rest.filter((sentence) => !FOR_CODE.test(sentence))].join(" ");
}
