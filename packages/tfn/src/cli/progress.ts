import type { Progress } from "@tfn/models/internal";
import { SingleBar } from "cli-progress";

/** Work that ends sooner than this shows nothing. */
const QUIET_MS = 700;

const megabytes = (bytes: number): number => Math.round(bytes / 1e5) / 10;

export const formatBytes = (bytes: number): string =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

/** Shows on stderr how `work` is going: in bytes if it reports them, and always in seconds. */
export async function withProgress<T>(
  label: string,
  work: (report: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  const bar = new SingleBar({
    format: (_options, { value, total, startTime }) => {
      const seconds = Math.round((Date.now() - startTime + QUIET_MS) / 1000);
      return `${label}: ${value > 0 ? `${megabytes(value)} of ${megabytes(total)} MB, ` : ""}${seconds} s`;
    },
    noTTYOutput: true,
    clearOnComplete: true,
    linewrap: true,
  });
  let latest: Progress = { loadedBytes: 0, totalBytes: 1 };
  const timer = setTimeout(() => bar.start(latest.totalBytes, latest.loadedBytes), QUIET_MS);
  try {
    return await work((progress) => {
      latest = progress;
      bar.setTotal(progress.totalBytes);
      bar.update(progress.loadedBytes);
    });
  } finally {
    clearTimeout(timer);
    bar.stop();
  }
}
