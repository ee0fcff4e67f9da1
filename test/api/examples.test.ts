/** Runs the `@example` of every function. A line that ends in `// <JSON>` must give that value. */
import { globSync, readFileSync } from "node:fs";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import * as api from "../../packages/core/src/api/index.ts";
import * as autodiff from "../../packages/core/src/autodiff/index.ts";
import { EAGER_BACKENDS, near, onEachBackend, valuesOf } from "./backends.ts";

const SOURCE = new URL("../../packages/", import.meta.url);
const DOCUMENTED =
  /@example\n((?: \*(?!\/).*\n)+) \*\/\n(?:export )?(?:async )?(?:const|function|class) (\w+)/g;
const AsyncFunction = (async () => {}).constructor;

const examples = globSync(
  ["core/src/{tensor,dispatch,ops,api,autodiff}/*.ts", "{models,keras}/src/{save,train}/*.ts"],
  { cwd: SOURCE },
).flatMap((file) =>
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
  const isNamespace = target === tfn.raw || target?.[Symbol.toStringTag] === "Module";
  if (typeof target !== "function" && !isNamespace) return target;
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

test("every function has an example", () => {
  const names = (namespace, prefix) =>
    Object.entries(namespace).flatMap(([name, value]) =>
      typeof value === "function" ? [`${prefix}.${name}(`] : [],
    );
  const calls = [
    ...names(api, "tfn"),
    ...names(autodiff, "tfn"),
    ...["string", "train", "losses"].flatMap((name) =>
      names(Reflect.get(tfn, name), `tfn.${name}`),
    ),
  ];
  expect(calls.filter((call) => !examples.some(({ code }) => code.includes(call)))).toEqual([]);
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
}, EAGER_BACKENDS);
