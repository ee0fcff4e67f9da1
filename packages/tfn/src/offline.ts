/**
 * Copies of models in the browser's Cache Storage. Each load from the network fills a cache of its
 * own, which counts only once it is marked whole, so no load sees files of two versions.
 */
import { TfnError } from "@tfn/core";
import { invalid, throwIfAborted, unsupported } from "@tfn/core/internal";
import type { Model } from "@tfn/keras";
import { loadModelWith } from "@tfn/keras/internal";
import { FETCH_ABROAD, type LoadOptions, type ModelSource } from "@tfn/models/internal";

type Fetch = NonNullable<LoadOptions["fetch"]>;

/** One request of a load, and what tells if the answer has changed. */
interface Entry {
  readonly url: string;
  readonly isAbroad: boolean;
  readonly version: string | null;
}

interface Copy {
  readonly cache: Cache;
  readonly entries: readonly Entry[];
}

const PREFIX = "tfn-model ";
/** Never fetched: the key under which a copy lists its entries, once it has them all. */
const MARK = "https://tfn.invalid/whole";

async function copyNames(url: URL | undefined): Promise<string[]> {
  if (!globalThis.caches)
    unsupported("The browser's cache is only for pages on https or localhost.");
  const start = url ? `${PREFIX}${url.href} ` : PREFIX;
  return (await caches.keys()).filter((name) => name.startsWith(start));
}

export async function forgetCopies(url: URL | undefined): Promise<void> {
  await Promise.all((await copyNames(url)).map((name) => caches.delete(name)));
}

function versionOf({ ok, status, headers }: Response): string | null {
  if (!ok) return `${status}`;
  const stamp = headers.get("etag") ?? headers.get("last-modified");
  return stamp && `${stamp} ${headers.get("content-length")}`;
}

async function newestCopy(names: readonly string[]): Promise<Copy | undefined> {
  for (const cacheName of names.toReversed()) {
    const mark = await caches.match(MARK, { cacheName });
    if (mark) return { cache: await caches.open(cacheName), entries: await mark.json() };
  }
  return undefined;
}

/** Asks for each file, and reads only the headers. A server that fails has nothing newer. */
async function isOutdated(
  { entries }: Copy,
  { fetch = globalThis.fetch, signal }: LoadOptions,
): Promise<boolean> {
  const changes = entries.map(async ({ url, isAbroad, version }) => {
    const ask = isAbroad ? globalThis.fetch : fetch;
    const response = await ask(url, signal ? { signal } : {}).catch(() => undefined);
    void response?.body?.cancel().catch(() => {});
    if (!response || response.status >= 500) return false;
    return version === null || versionOf(response) !== version;
  });
  return (await Promise.all(changes)).includes(true);
}

type Load = (through: (fetch: Fetch, isAbroad: boolean) => Fetch) => Promise<Model>;

async function loadAndKeep(url: URL, load: Load): Promise<Model> {
  const name = `${PREFIX}${url.href} ${crypto.randomUUID()}`;
  const cache = await caches.open(name);
  const entries: Entry[] = [];
  const writes: Promise<void>[] = [];
  let model: Model | undefined;
  try {
    model = await load((fetch, isAbroad) => async (address, init) => {
      const response = await fetch(address, init);
      entries.push({ url: address, isAbroad, version: versionOf(response) });
      writes.push(cache.put(address, response.clone()));
      writes.at(-1)?.catch(() => {});
      return response;
    });
    await Promise.all(writes);
    await cache.put(MARK, Response.json(entries));
  } catch (cause) {
    model?.dispose();
    await caches.delete(name);
    if (!model) throw cause;
    const { name: kind, message } = cause as Error;
    const code = kind === "QuotaExceededError" ? "RESOURCE_EXHAUSTED" : "IO";
    throw new TfnError(code, `the browser could not keep a copy (${message}).`, {
      file: url.origin + url.pathname,
      cause,
    });
  }
  // A copy that was begun later is another tab's, and that tab removes this one.
  const names = await copyNames(url);
  await Promise.all(
    names.slice(0, Math.max(0, names.indexOf(name))).map((old) => caches.delete(old)),
  );
  return model;
}

export async function loadCached(
  resolve: (where: string | URL) => Promise<URL>,
  from: ModelSource,
  options: LoadOptions,
): Promise<Model> {
  const url = (typeof from === "string" || from instanceof URL) && (await resolve(from));
  if (!url || !/^https?:$/.test(url.protocol))
    invalid("cache is for a model at an http or https URL.");
  const load: Load = (through) =>
    loadModelWith(resolve, url, {
      ...options,
      fetch: through(options.fetch ?? globalThis.fetch, false),
      [FETCH_ABROAD]: through(globalThis.fetch, true),
    });
  const copy = await newestCopy(await copyNames(url));
  if (!copy) return loadAndKeep(url, load);
  let isLacking = false;
  const fromCopy = (): Promise<Model> =>
    load(() => async (address) => {
      const response = await copy.cache.match(address, { ignoreVary: true });
      isLacking ||= !response;
      return response ?? new Response(null, { status: 404 });
    });
  if (await isOutdated(copy, options))
    return loadAndKeep(url, load).catch((error) =>
      // The connection broke on the way.
      error.code === "IO" && error.cause instanceof TypeError ? fromCopy() : Promise.reject(error),
    );
  throwIfAborted(options.signal);
  // Other options may need files that the copy was made without.
  return fromCopy().catch((error) => (isLacking ? loadAndKeep(url, load) : Promise.reject(error)));
}
