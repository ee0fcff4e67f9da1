import * as tfn from "@tfn/core";
import { fromHost, op, setBackend } from "@tfn/core/internal";
import { createWasmBackend } from "@tfn/wasm";
import { beforeAll, expect, test } from "vitest";
import { materialize, seededRandom } from "../conformance/inputs.ts";

beforeAll(async () => setBackend(await createWasmBackend({ threads: 2 })));

const UNARY = ["Neg", "Abs", "Relu", "Relu6", "Floor", "Tanh", "Softsign", "Sign"];
const BINARY = ["AddV2", "Sub", "Mul", "Maximum", "DivNoNan", "SquaredDifference", "Atan2"];
const DTYPES = ["float64", "float16", "int8", "int32", "int64", "bool"];

/** A graph of shared, broadcast and reduced values, several of which are results. */
function randomProgram(seed, inputs) {
  const random = seededRandom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const values = [...inputs];
  const some = () => pick(random() < 0.7 ? values.slice(-4) : values);
  const makers = [
    () => op(pick(UNARY), [some()]),
    () => op(pick(BINARY), [some(), some()]),
    () => op(pick(BINARY), [some(), some()]),
    () => op(pick(BINARY), [some(), pick([0.5, -3, 7])]),
    () => op("SelectV2", [op("Less", [some(), some()]), some(), some()]),
    () => op("Cast", [op("Cast", [some()], { DstT: pick(DTYPES) })], { DstT: "float32" }),
    () => op("Max", [some(), pick([0, 1, 2])], { keep_dims: true }),
  ];
  for (let count = pick([3, 10, 60]); count > 0; count--) values.push(pick(makers)());
  return [values.at(-1), some(), pick(values), pick(values)];
}

test("a chained program gives what its ops give one by one", () => {
  for (let seed = 0; seed < Number(process.env.TFN_DRAWS ?? 300); seed++) {
    const random = seededRandom(~seed);
    const pick = (items) => items[Math.floor(random() * items.length)];
    const full = [pick([1, 3]), pick([2, 17, 40]), pick([1, 3, 16, 67, 200, 2100])];
    tfn.tidy(() => {
      const inputs = [0, 0, 0.5, 0.5].map((chance, index) => {
        const shape = full.map((size) => (random() < chance ? 1 : size));
        return fromHost(materialize({ shape }, "float32", seed + index));
      });
      const eager = randomProgram(seed, inputs);
      const compiled = tfn.jit((...args) => randomProgram(seed, args));
      compiled(...inputs).forEach((result, port) => {
        const wanted = eager[port].host();
        expect(result.shape).toEqual(eager[port].shape);
        const wrong = result.host().findIndex((value, i) => !Object.is(value, wanted[i]));
        expect(wrong, `seed ${seed}, result ${port}`).toBe(-1);
      });
      compiled.dispose();
    });
  }
});
