/** Calls that libtensorflow would hang or abort on, and their near neighbours that must still work. */
import { trace } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { hasNativeTrait } from "../../packages/native/src/traits.ts";
import { failure, onEachBackend, valuesOf } from "../api/backends.ts";
import { cases as exampleCases } from "../conformance/cases/host-examples.ts";
import { execute } from "../conformance/execute.ts";
import { variantOf } from "../conformance/variant.ts";

const { raw } = tfn;
const int32 = (values) => tfn.tensor(values, null, "int32");
const inTidy = (body) => () => void tfn.tidy(body);
const WAITS = failure("FAILED_PRECONDITION", /would wait for ever/);
const functionOf = (body) =>
  trace([{ dtype: "float32", shape: null }], ([x]) => [body(x)], { keepDynamic: true }).graph;

function mapped(body) {
  const element = { output_types: ["float32"], output_shapes: [null] };
  const input_dataset = raw.TensorDataset({ components: [[[1, 2]]], output_shapes: [null] });
  const f = functionOf(body);
  const dataset = raw.MapDataset({ input_dataset, other_arguments: [], f, ...element });
  return raw.DatasetToSingleElement({ dataset, ...element })[0];
}

onEachBackend(
  (name) => {
    test(
      "a queue gives what it has, and never waits",
      inTidy(() => {
        const component_types = ["float32"];
        const handle = raw.FIFOQueueV2({
          component_types,
          shapes: [[]],
          capacity: 1,
          shared_name: name.replace(/\W/g, ""),
        });
        const take = (n) => raw.QueueDequeueUpToV2({ handle, n: int32(n), component_types });
        expect(() => raw.QueueDequeueV2({ handle, component_types })).toThrow(WAITS);
        raw.QueueEnqueueManyV2({ handle, components: [[1, 2, 3]] });
        expect(valuesOf(take(2))).toEqual([[1, 2]]);
        expect(() => take(2)).toThrow(WAITS);
        raw.QueueCloseV2({ handle });
        expect(valuesOf(take(2))).toEqual([[3]]);
      }),
    );

    test(
      "so does a staging area",
      inTidy(() => {
        const area = { capacity: 1, shared_name: "area" };
        const attrs = { ...area, dtypes: ["float32"] };
        for (const value of [1, 2]) raw.Stage({ values: [value], ...area });
        expect(() => raw.StagePeek({ index: int32(2), ...attrs })).toThrow(WAITS);
        expect(valuesOf([raw.Unstage(attrs), raw.Unstage(attrs)])).toEqual([[1], [2]]);
        expect(() => raw.Unstage(attrs)).toThrow(WAITS);
      }),
    );

    test(
      "a lock can be taken twice, and a batch function runs at once",
      inTidy(() => {
        const mutex = raw.MutexV2({});
        for (const mutex_lock of [raw.MutexLock({ mutex }), raw.MutexLock({ mutex })])
          raw.ConsumeMutexLock({ mutex_lock });
        const results = raw.BatchFunction({
          in_tensors: [[1, 2]],
          captured_tensors: [],
          f: functionOf(tfn.neg),
          Tout: ["float32"],
          num_batch_threads: 1,
          max_batch_size: 8,
          batch_timeout_micros: 2 ** 24,
        });
        expect(valuesOf(results)).toEqual([[-1, -2]]);
      }),
    );

    test(
      "a dataset's function may hold only ops that are safe without a guard",
      inTidy(() => {
        expect(valuesOf(mapped((x) => tfn.mul(x, 2)))).toEqual([[2, 4]]);
        const badOrder = (x) => raw.Transpose({ x, perm: tfn.cast(tfn.neg(x), "int32") });
        expect(() => mapped(badOrder)).toThrow(failure("UNSUPPORTED", /function uses Transpose/));
      }),
    );

    test(
      "a variable's or table's dtypes are checked, however its handle arrives",
      inTidy(() => {
        const passedOn = (handle) =>
          raw.OptionalGetValue({
            optional: raw.OptionalFromValue({ components: [handle] }),
            output_types: ["resource"],
            output_shapes: [null],
          })[0];
        const own = raw.VarHandleOp({ dtype: "float32", shape: [] });
        raw.AssignVariableOp({ resource: own, value: 1 });
        const resource = passedOn(own);
        expect(() => raw.AssignAddVariableOp({ resource, value: int32(1) })).toThrow(/int32/);
        raw.AssignAddVariableOp({ resource, value: 2 });
        expect(valuesOf(raw.ReadVariableOp({ resource, dtype: "float32" }))).toBe(3);

        const table = raw.MutableHashTableV2({ key_dtype: "int64", value_dtype: "float32" });
        const exported = (Tvalues) =>
          raw.LookupTableExportV2({ table_handle: passedOn(table), Tkeys: "int64", Tvalues });
        expect(() => exported("string")).toThrow(/does not map int64 to string/);
        expect(valuesOf(exported("float32"))).toEqual({ keys: [], values: [] });
      }),
    );
  },
  ["native", "native, compiling to our kernels"],
);

// The conformance suite has the same parser on both sides, so here libtensorflow's is the oracle.
test("tfn's Example parsers agree with libtensorflow's on the conformance cases", () => {
  const native = createNativeBackend({ engine: "libtensorflow" });
  const unguarded = Object.create(native, {
    prepare: {
      value: (call) =>
        hasNativeTrait(call.op, "parsesExamples")
          ? native.eager.prepareUnguarded(call)
          : native.prepare(call),
    },
  });
  const sound = exampleCases.filter(({ error }) => !error);
  expect(new Set(sound.map(({ op }) => op)).size).toBe(5);
  for (const testCase of sound) {
    const variant = variantOf(testCase, "float32");
    const { outputs } = execute(variant, unguarded, "eager");
    expect(outputs, testCase.op).toBeDefined();
    expect(execute(variant, native, "eager").outputs).toEqual(outputs);
  }
});
