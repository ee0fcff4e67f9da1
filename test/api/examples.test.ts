/** Runs the `@example` of every function. A line that ends in `// <JSON>` must give that value. */
import { readdirSync, readFileSync } from "node:fs";
import * as tfn from "@tfn/core";
import { expect, test } from "vitest";
import { near, onEachBackend, valuesOf } from "./backends.ts";

const SOURCE = new URL("../../packages/core/src/", import.meta.url);
const DOCUMENTED =
  /@example\n((?: \*(?!\/).*\n)+) \*\/\n(?:export )?(?:async )?(?:const|function|class) (\w+)/g;
const AsyncFunction = (async () => {}).constructor;

const examples = readdirSync(SOURCE, { recursive: true })
  .filter((file) => /^((api|autodiff|train)\/)?[\w-]+\.ts$/.test(file))
  .flatMap((file) =>
    [...readFileSync(new URL(file, SOURCE), "utf8").matchAll(DOCUMENTED)].map(([, text, name]) => ({
      file,
      name,
      code: text.replace(/^ \* ?/gm, ""),
    })),
  );

function withChecks(code) {
  return code.replace(
    /^(tfn\..*|\w+[.(].*); \/\/ ([-\d[{"tf].*)$/gm,
    (line, expression, comment) => {
      try {
        JSON.parse(comment);
        return `check(${expression}, ${comment});`;
      } catch {
        return line;
      }
    },
  );
}

/** `tfn`, but noting what its functions return, so that whatever else stays alive is a leak. */
function recording(target, results) {
  if (typeof target !== "function" && target?.[Symbol.toStringTag] !== "Module") return target;
  return new Proxy(typeof target === "function" ? target : {}, {
    get: (_, name) => recording(target[name], results),
    apply(_, self, args) {
      const result = target.apply(self, args);
      if (result instanceof Promise)
        return result.then((value) => results[results.push(value) - 1]);
      results.push(result);
      return recording(result, results);
    },
  });
}

test("every function of the API has an example", () => {
  const documented = examples.map(({ code }) => code).join("\n");
  const functions = Object.entries(tfn)
    .filter(([name, value]) => /^[a-z]/.test(name) && typeof value === "function")
    .map(([name]) => name);
  const undocumented = functions.filter((name) => !documented.includes(`tfn.${name}(`));
  // These two describe the host, and are shown with `init`.
  expect(
    undocumented.filter((name) => !/^(backend|load\w+|sequential|model|input)$/.test(name)),
  ).toEqual([]);
});

onEachBackend(() => {
  test.each(examples)("$file $name", async ({ code }) => {
    const results = [];
    const check = (value, expected) => expect(valuesOf(value)).toEqual(near(expected, 3));
    try {
      await AsyncFunction("tfn", "check", withChecks(code))(recording(tfn, results), check);
    } finally {
      for (const result of results) result?.dispose ? result.dispose() : tfn.dispose(result);
    }
  });
});
