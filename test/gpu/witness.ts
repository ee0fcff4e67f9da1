// Fails a test file whose results were not computed on TFN_DEVICE. TensorFlow says where each one is.
import { createNativeBackend } from "@tfn/native";
import { afterAll, expect } from "vitest";

// Not all: TensorFlow has no GPU kernel for some ops, and its own loader returns results on the host.
const LEAST_SHARE = 0.5;

const { runtime } = createNativeBackend({ virtualCpus: 2 });
const { addon, place, tensors } = runtime;
const seen = { there: 0, all: 0 };

const adopt = tensors.adopt.bind(tensors);
tensors.adopt = (...args) => {
  const results = adopt(...args);
  for (const result of results.filter(({ dtype }) => dtype === "float32")) {
    seen.all++;
    if (addon.deviceOfTensor(result.storage.handle) === place.tensorflowName) seen.there++;
  }
  return results;
};

afterAll(() => {
  const summary = `${seen.there} of ${seen.all} float32 results were on ${place.name}`;
  console.log(summary);
  expect(place.name).not.toBe("cpu:0");
  expect(seen.there / seen.all, summary).toBeGreaterThan(LEAST_SHARE);
});
