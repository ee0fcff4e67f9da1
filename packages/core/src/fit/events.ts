/** The records of a TensorBoard event file. A file is `fileVersionRecord`, then any others. */
import type { PbfWriter } from "pbf";
import { invalid } from "../errors.ts";
import { encodeMessage, writeNested } from "../formats/tensorflow/encode-attr.ts";
import { maskedChecksum } from "../formats/tensorflow/sorted-table.ts";

const HEADER_BYTES = 12;

/** An Event, framed as a TFRecord. */
function eventRecord(write: (pbf: PbfWriter) => void): Uint8Array {
  const event = encodeMessage((pbf) => {
    pbf.writeDoubleField(1, Date.now() / 1000);
    write(pbf);
  });
  const record = new Uint8Array(HEADER_BYTES + event.length + 4);
  const view = new DataView(record.buffer);
  view.setUint32(0, event.length, true);
  view.setUint32(8, maskedChecksum([record.subarray(0, 8)]), true);
  record.set(event, HEADER_BYTES);
  view.setUint32(HEADER_BYTES + event.length, maskedChecksum([event]), true);
  return record;
}

function summaryRecord(tag: string, step: number, write: (pbf: PbfWriter) => void): Uint8Array {
  if (typeof tag !== "string" || tag === "") invalid("A summary needs a name.");
  if (!Number.isSafeInteger(step)) invalid(`The step of "${tag}" must be whole, but is ${step}.`);
  return eventRecord((pbf) => {
    pbf.writeVarintField(2, step);
    writeNested(pbf, 5, () =>
      writeNested(pbf, 1, () => {
        pbf.writeStringField(1, tag);
        write(pbf);
      }),
    );
  });
}

export const fileVersionRecord = (): Uint8Array =>
  eventRecord((pbf) => pbf.writeStringField(3, "brain.Event:2"));

export const scalarRecord = (tag: string, value: number, step: number): Uint8Array =>
  summaryRecord(tag, step, (pbf) => pbf.writeFloatField(2, value));

/** Buckets of equal width. Values that are not finite are left out. */
export function histogramRecord(
  tag: string,
  values: readonly number[],
  step: number,
  buckets = 30,
): Uint8Array {
  if (!(Number.isInteger(buckets) && buckets >= 1 && buckets <= 2 ** 16))
    invalid(`A histogram has from 1 to 65536 buckets, but got ${buckets}.`);
  const finite = values.filter(Number.isFinite);
  let [least, most, sum, squares] = [finite[0] ?? 0, finite[0] ?? 0, 0, 0];
  for (const value of finite) {
    least = Math.min(least, value);
    most = Math.max(most, value);
    sum += value;
    squares += value * value;
  }
  const counts = new Array<number>(most > least ? buckets : 1).fill(0);
  const width = (most - least) / counts.length;
  for (const value of finite)
    counts[Math.min(Math.floor((value - least) / width) || 0, counts.length - 1)]++;
  const limits = counts.map((_, index) => least + (index + 1) * width);
  return summaryRecord(tag, step, (pbf) =>
    writeNested(pbf, 5, () => {
      for (const [index, value] of [least, most, finite.length, sum, squares].entries())
        pbf.writeDoubleField(index + 1, value);
      pbf.writePackedDouble(6, limits);
      pbf.writePackedDouble(7, counts);
    }),
  );
}
