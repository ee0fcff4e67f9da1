/** Turns a page's code samples into one program, whose lines have the same numbers as the page's. */
import { stripTypeScriptTypes } from "node:module";

const SAMPLE = /^( *)```(?:[jt]s|javascript|typescript) *\n([\s\S]*?)^\1```/gm;
const IMPORT = /^ *import\s+(?:([^"';]+?)\s+from\s+)?(["'][^"']+["'])/gm;

export const hasSamples = (markdown) => markdown.search(SAMPLE) >= 0;

const lineBreaksIn = (text) => text.replace(/[^\n]/g, "");

function importDynamically(statement, names, from) {
  const pattern = names?.startsWith("*")
    ? names.replace(/\*\s*as/, "")
    : names
        ?.replace(/\sas\s/g, ":")
        .replace(/^([\w$]+)(?:\s*,\s*\{([^}]*)\})?$/, "{ default: $1, $2 }");
  const loading = `await import(${from})`;
  return (
    (pattern ? `const ${pattern} = ${loading}` : loading).replaceAll("\n", " ") +
    lineBreaksIn(statement)
  );
}

/** A block may hold no `import` or `export` statement. */
const asStatements = (code) =>
  stripTypeScriptTypes(code)
    .replace(IMPORT, importDynamically)
    .replace(/^ *export (default)?/gm, (_, isDefault) => (isDefault ? "const exported =" : ""));

/** Each sample's block lies inside the one before, so it sees earlier names and may reuse them. */
export function programOf(markdown) {
  const samples = [...markdown.matchAll(SAMPLE)];
  let program = "";
  let end = 0;
  for (const { 0: sample, 2: code, index } of samples) {
    program += `${lineBreaksIn(markdown.slice(end, index))}{\n${asStatements(code)}`;
    end = index + sample.length;
  }
  // A sample may leave a server listening.
  return `${program}${"}".repeat(samples.length)} process.exit();\n`;
}
