import fs from "node:fs/promises";

/** Calls `hook` with the name and arguments of each call of node:fs/promises, until stopped. */
export function beforeEachFileCall(hook) {
  const originals = Object.entries(fs).filter(([, value]) => typeof value === "function");
  for (const [name, original] of originals) {
    fs[name] = async (...args) => {
      await hook(name, ...args);
      return original(...args);
    };
  }
  return () => void Object.assign(fs, Object.fromEntries(originals));
}
