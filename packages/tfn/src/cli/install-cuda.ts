/** `tfn install cuda`. It works in a draft folder, which becomes the installation only when whole. */
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readdir, readlink, realpath, rename, rm, symlink } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { Readable, type Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";
import { TfnError } from "@tfn/core";
import { invalid, throwIfAborted, unsupported } from "@tfn/core/internal";
import type { Progress } from "@tfn/models/internal";
import { usePrivateRuntime } from "./private-runtime.ts";
import { withProgress } from "./progress.ts";

export interface InstallFlags {
  readonly from?: "conda-forge" | "google";
  readonly url?: string;
  readonly package?: string;
}

const CONDA_PACKAGE = "libtensorflow=2.19.1=cuda128*";
/** conda-forge's libtensorflow lists none of what it opens, or compiles with, at run time. */
const CUDA_12_PACKAGES =
  `cudnn=9 nccl cuda-cudart cuda-cupti libcublas libcufft libcurand libcusolver
  libcusparse libnvjitlink cuda-nvcc-tools`.split(/\s+/);
/** The last that Google published. */
const GOOGLE_ARCHIVE =
  "https://storage.googleapis.com/tensorflow/versions/2.18.0/libtensorflow-gpu-linux-x86_64.tar.gz";
const LONGEST_SILENCE_MS = 60_000;

const condaManager = (): string | undefined =>
  ["micromamba", "mamba", "conda"].find((name) => !spawnSync(name, ["--version"]).error);

async function succeeded(child: ChildProcess): Promise<boolean> {
  const [code] = await once(child, "close");
  return code === 0;
}

async function fromConda(draft: string, spec: string, signal: AbortSignal): Promise<void> {
  const manager =
    condaManager() ??
    unsupported(
      "None of micromamba, mamba and conda is on PATH. Install one, or use --from google.",
    );
  // Without this, conda refuses a CUDA build where it finds no driver, as while building an image.
  const [, major, minor] = /cuda(\d\d)(\d)/.exec(spec) ?? [];
  const env = { ...(major && { CONDA_OVERRIDE_CUDA: `${major}.${minor}` }), ...process.env };
  const channel = ["--override-channels", "--channel", "conda-forge"];
  const needsCuda = spec.startsWith("libtensorflow") && major === "12";
  const specs = needsCuda ? [spec, `cuda-version=12.${minor}`, ...CUDA_12_PACKAGES] : [spec];
  const child = spawn(manager, ["create", "--yes", "--prefix", draft, ...channel, ...specs], {
    env,
    stdio: ["ignore", process.stderr, process.stderr],
  });
  signal.addEventListener("abort", () => child.kill());
  if (!(await succeeded(child))) throw new TfnError("IO", `${manager} could not install ${spec}.`);
}

async function fromArchive(
  draft: string,
  url: string,
  interrupted: AbortSignal,
  report: (progress: Progress) => void,
): Promise<void> {
  const stalled = new AbortController();
  const watchdog = setTimeout(() => stalled.abort(), LONGEST_SILENCE_MS);
  await mkdir(draft);
  // tar keeps entries inside the folder, and gzip's checksum finds a damaged download.
  const tar = spawn("tar", ["--no-same-owner", "-xzf", "-", "-C", draft]);
  const unpacked = Promise.all([succeeded(tar), text(tar.stderr)]);
  unpacked.catch(() => {});
  try {
    const response = await fetch(url, { signal: AbortSignal.any([interrupted, stalled.signal]) });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const totalBytes = Number(response.headers.get("content-length"));
    async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
      let loadedBytes = 0;
      for await (const chunk of chunks) {
        watchdog.refresh();
        loadedBytes += chunk.length;
        report({ loadedBytes, totalBytes: Math.max(totalBytes, loadedBytes) });
        yield chunk;
      }
    }
    await pipeline(
      Readable.fromWeb(response.body as ReadableStream),
      counted,
      tar.stdin as Writable,
    );
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const reason = stalled.signal.aborted ? "nothing came for a minute" : message;
    // A closed pipe means that tar gave up, and tar says why.
    if (code !== "EPIPE" && code !== "ERR_STREAM_PREMATURE_CLOSE")
      throw new TfnError("IO", `the download failed: ${reason}.`, { file: url, cause });
  } finally {
    clearTimeout(watchdog);
    tar.stdin.destroy();
    await unpacked;
  }
  const [isWhole, complaint] = await unpacked;
  const message = `this cannot be unpacked as a .tar.gz file (${complaint.trim().split("\n")[0]}).`;
  if (!isWhole) throw new TfnError("INVALID_FILE", message, { file: url });
}

/** The C library, or else the one in TensorFlow's Python package, which has the same API. */
async function libraryIn(draft: string, source: string): Promise<string> {
  const names = await readdir(join(draft, "lib")).catch(() => []);
  const inPython = names
    .filter((name) => name.startsWith("python"))
    .map((name) => `${name}/site-packages/tensorflow/libtensorflow_cc.so.2`);
  const candidates = ["libtensorflow.so.2", ...inPython].map((name) => join(draft, "lib", name));
  const found = candidates.find((path) => existsSync(path));
  if (found) return realpath(found);
  throw new TfnError("INVALID_FILE", "this holds no lib/libtensorflow.so.2.", { file: source });
}

function hasEnded(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** Removes the builds that are not in use: replaced ones, and the drafts of killed installers. */
async function sweep(folder: string, link: string): Promise<void> {
  const inUse = (await readlink(link).catch(() => "")).split("/")[0];
  for (const name of await readdir(folder)) {
    const pid = Number(/^build-(\d+)-/.exec(name)?.[1]);
    if (pid && name !== inUse && (pid === process.pid || hasEnded(pid)))
      await rm(join(folder, name), { recursive: true, force: true });
  }
}

export async function installCuda(flags: InstallFlags): Promise<void> {
  if (process.platform !== "linux" || process.arch !== "x64")
    unsupported("CUDA builds of libtensorflow exist only for Linux on x86-64.");
  const from =
    flags.from ?? (flags.url || !(flags.package || condaManager()) ? "google" : "conda-forge");
  if (from === "google" ? flags.package : flags.url)
    invalid("--package is for conda-forge, and --url for Google's archive or a mirror of it.");
  const source =
    from === "google" ? (flags.url ?? GOOGLE_ARCHIVE) : (flags.package ?? CONDA_PACKAGE);

  const { cudaLink } = await import("@tfn/native");
  const link = cudaLink();
  await mkdir(dirname(link), { recursive: true });
  const folder = await realpath(dirname(link));
  const draft = join(folder, `build-${process.pid}-${Date.now()}`);
  const interruption = new AbortController();
  const { signal } = interruption;
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => interruption.abort());
  console.error(`Installing ${source} into ${folder}`);
  try {
    await sweep(folder, link);
    if (from === "google")
      await withProgress("Downloading", (report) => fromArchive(draft, source, signal, report));
    else await fromConda(draft, source, signal);
    const library = await libraryIn(draft, source);
    if (from !== "google") await withProgress("Preparing", () => usePrivateRuntime(draft, library));
    throwIfAborted(signal);
    // One rename switches from the previous build, if any, to this one.
    const nextLink = join(draft, basename(link));
    await symlink(relative(folder, library), nextLink);
    await rename(nextLink, link);
  } catch (error) {
    throwIfAborted(signal);
    throw error;
  } finally {
    await sweep(folder, link);
  }
  const alsoNeeds =
    source === GOOGLE_ARCHIVE ? " It also needs CUDA 12.5, with nvcc, and cuDNN 9.3." : "";
  console.error(`Installed.${alsoNeeds} Run \`tfn doctor\` to check it.`);
}
