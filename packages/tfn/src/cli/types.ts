/** `tfn types`: a model's signatures as a TypeScript module. */
import { writeFile } from "node:fs/promises";
import { LAYERS_FORMATS } from "@tfn/keras/internal";
import { type Signatures, type TensorInfo, withImported } from "@tfn/models/internal";
import { readingDisk } from "../disk.ts";
import { withProgress } from "./progress.ts";
import { type LoadFlags, startBackend } from "./set-up.ts";

/** A name from a model stays a string. As a plain key, "__proto__" would set the prototype. */
function keyOf(name: string): string {
  if (name === "__proto__") return '["__proto__"]';
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name);
}

function block<Item>(items: Readonly<Record<string, Item>>, write: (item: Item) => string): string {
  const lines = Object.entries(items).map(([name, item]) => `${keyOf(name)}: ${write(item)},`);
  return lines.length > 0 ? `{\n  ${lines.join("\n").replaceAll("\n", "\n  ")}\n}` : "{}";
}

const port = ({ dtype, shape, optional }: TensorInfo): string =>
  `{ dtype: "${dtype}", shape: ${shape && `[${shape.join(", ")}]`}${optional ? ", optional: true" : ""} }`;

const moduleOf = (signatures: Signatures): string =>
  `// Written by \`tfn types\`. Use it as: await tfn.loadModel(path, { types })
export const types = ${block(signatures, ({ inputs, outputs }) =>
    block({ inputs, outputs }, (ports) => block(ports, port)),
  )} as const;

export type Types = typeof types;
`;

/** Reads the graph alone, so it works for a model that no backend here could load. */
export async function writeTypes(
  where: string,
  flags: LoadFlags & { readonly out?: string },
): Promise<void> {
  await startBackend({ ...flags, threads: 1 });
  const text = await withProgress("Loading", (onProgress) =>
    readingDisk((resolve) =>
      withImported(
        where,
        { tags: flags.tags, onProgress },
        resolve,
        LAYERS_FORMATS,
        async (model) => moduleOf(model.signatures),
      ),
    ),
  );
  if (flags.out) await writeFile(flags.out, text);
  else process.stdout.write(text);
}
