/** TensorFlow's distributed runtime: being a worker, and using workers. */

import { TfnError } from "@tfn/core";
import { invalid, unsupported } from "@tfn/core/internal";
import { contextConfig, serverDef } from "./config.ts";
import type { Devices } from "./devices.ts";
import { runJob } from "./jobs.ts";
import { type Place, placesOf, WORKER_JOB } from "./places.ts";
import { translate } from "./status.ts";

export interface Consent {
  /** TensorFlow's runtime listens on every interface, with no authentication. True accepts that. */
  readonly listenOnAllInterfaces: boolean;
}

export interface WorkerOptions extends Consent {
  /** 0 takes any free port. */
  readonly port: number;
}

/** Which workers to join. */
export interface ClusterOptions extends Consent {
  /** Each worker's "host:port". */
  readonly workers: readonly string[];
  /** How long a worker may be silent before it counts as dead. 30,000 unless said otherwise. */
  readonly timeoutMs?: number | undefined;
}

/** Workers that this process has joined. */
export interface Cluster extends Disposable {
  /** The devices to compute on: each worker's GPUs or, if it has none, its CPU. */
  readonly devices: readonly string[];
  /** Forgets the devices. This process's port stays open, because TensorFlow cannot close it. */
  dispose(): void;
}

const MAX_PORT = 65535;
const TIMEOUTS_MS = [2000, 3_600_000];

function checkMayListen(consent: Consent | undefined, what: string): void {
  if (consent?.listenOnAllInterfaces !== true) {
    throw new TfnError(
      "PERMISSION_DENIED",
      `${what} opens a port on every network interface, with no authentication or encryption. Whoever reaches it can run any op as this user, and so read and write files. On a network that you trust, accept that with listenOnAllInterfaces: true, or --listen-on-all-interfaces.`,
    );
  }
  // Importing it would load all of Node's streams at the start of every program.
  const { isMainThread } = process.getBuiltinModule("node:worker_threads");
  if (!isMainThread) unsupported(`${what} works only on the main thread.`);
}

/** Serves this process's devices until it ends, and gives the port. */
export function startWorker({ opened }: Devices, options: WorkerOptions): number {
  checkMayListen(options, "A worker");
  const { port } = options;
  if (!(Number.isInteger(port) && port >= 0 && port <= MAX_PORT))
    invalid(`port must be an integer from 0 to ${MAX_PORT}, but is ${port}.`);
  const { addon, settings } = opened;
  // A client tells its workers who they are, so each starts as a cluster of one.
  const jobs = { [WORKER_JOB]: [`localhost:${port}`] };
  const definition = serverDef(jobs, WORKER_JOB, contextConfig(addon.threads, settings));
  try {
    return Number(addon.startServer(definition).split(":").at(-1));
  } catch (cause) {
    const { message } = translate(cause) as Error;
    throw new TfnError("IO", `Cannot listen on port ${port}. Is it in use? (${message})`, {
      cause,
    });
  }
}

function checkCluster(workers: readonly string[], timeoutMs: number): void {
  if (!Array.isArray(workers) || workers.length === 0)
    invalid('workers must list at least one "host:port".');
  for (const [index, address] of workers.entries()) {
    const port = Number(/^(?:[\w.-]+|\[[\da-f:.]+\]):(\d+)$/i.exec(address)?.[1]);
    if (!(port >= 1 && port <= MAX_PORT))
      invalid(`A worker's address must be "host:port", but is ${JSON.stringify(address)}.`);
    if (workers.indexOf(address) < index) invalid(`The worker ${address} is listed twice.`);
  }
  if (!(timeoutMs >= TIMEOUTS_MS[0] && timeoutMs <= TIMEOUTS_MS[1]))
    invalid(`timeoutMs must be from ${TIMEOUTS_MS.join(" to ")}, but is ${timeoutMs}.`);
}

/** A machine that vanishes closes no connection, so only pings notice. TensorFlow reads this once. */
function pingWorkers(timeoutMs: number): void {
  const half = Math.ceil(timeoutMs / 2);
  process.env.TF_GRPC_DEFAULT_OPTIONS ??= ["keepalive_time", "keepalive_timeout"]
    .concat("http2.ping_timeout", "min_reconnect_backoff")
    .map((name) => `grpc.${name}_ms=${half}`)
    .join();
}

const bestOf = (places: readonly Place[]): Place[] =>
  places.some(({ type }) => type === "gpu")
    ? places.filter(({ type }) => type === "gpu")
    : places.slice(0, 1);

export async function joinCluster(devices: Devices, options: ClusterOptions): Promise<Cluster> {
  checkMayListen(options, "Joining a cluster");
  const { timeoutMs = 30_000 } = options;
  checkCluster(options.workers, timeoutMs);
  const workers = [...options.workers];
  pingWorkers(timeoutMs);
  // On a stream, one op's failure would fail those behind it, and be reported late.
  process.env.TF_ENABLE_EAGER_CLIENT_STREAMING_ENQUEUE ??= "false";

  // Joining resets a context, so it gets a new one, and local tensors and models are left alone.
  const config = contextConfig(devices.opened.addon.threads, { hidesGpus: true });
  const addon = devices.opened.addon.openContext(config);
  // A worker drops the state of an earlier client of the same name. It never calls its clients.
  const client = `client_${crypto.randomUUID().replaceAll("-", "")}`;
  const definition = serverDef(
    { [WORKER_JOB]: workers, [client]: ["localhost:0"] },
    client,
    config,
  );
  // Heartbeats come twice in this time. Any rarer, and gRPC would take the pings between for abuse.
  const keepAliveSeconds = Math.floor(timeoutMs / 500);
  await runJob(addon, (done) =>
    addon.joinCluster(definition, keepAliveSeconds, Math.ceil(timeoutMs), done),
  ).catch((cause: TfnError) => {
    const message = `Cannot join ${workers.join(", ")}. Is \`tfn worker\` running on each? (${cause.message})`;
    throw new TfnError("IO", message, { cause });
  });

  const places = placesOf(addon, workers).filter(({ worker }) => worker);
  const dispose = devices.add(addon, places);
  const best = workers.flatMap((each) => bestOf(places.filter(({ worker }) => worker === each)));
  return { devices: best.map(({ name }) => name), dispose, [Symbol.dispose]: dispose };
}
