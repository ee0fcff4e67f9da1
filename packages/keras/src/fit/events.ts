/** The records of a TensorBoard event file. A file is `fileVersionRecord`, then any others. */

import { EVENT, encodeMessage, type Fields, invalid } from "@tfn/core/internal";
import { maskedChecksum } from "@tfn/models/internal";

const HEADER_BYTES = 12;

/** An Event, framed as a TFRecord. */
function eventRecord(fields: Fields<"Event">): Uint8Array {
  const event = encodeMessage(EVENT, "Event", { wallTime: Date.now() / 1000, ...fields });
  const record = new Uint8Array(HEADER_BYTES + event.length + 4);
  const view = new DataView(record.buffer);
  view.setUint32(0, event.length, true);
  view.setUint32(8, maskedChecksum([record.subarray(0, 8)]), true);
  record.set(event, HEADER_BYTES);
  view.setUint32(HEADER_BYTES + event.length, maskedChecksum([event]), true);
  return record;
}

function summaryRecord(tag: string, step: number, value: Fields<"SummaryValue">): Uint8Array {
  if (typeof tag !== "string" || tag === "") invalid("A summary needs a name.");
  if (!Number.isSafeInteger(step)) invalid(`The step of "${tag}" must be whole, but is ${step}.`);
  return eventRecord({ step, summary: { value: [{ tag, ...value }] } });
}

export const fileVersionRecord = (): Uint8Array => eventRecord({ fileVersion: "brain.Event:2" });

export const scalarRecord = (tag: string, value: number, step: number): Uint8Array =>
  summaryRecord(tag, step, { simpleValue: value });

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
  const moments = { min: least, max: most, num: finite.length, sum, sumSquares: squares };
  return summaryRecord(tag, step, { histo: { ...moments, bucketLimit: limits, bucket: counts } });
}
