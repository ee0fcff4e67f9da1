/** The HTTP side of an image classifier. It knows nothing of what runs the model. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { Versions } from "./versions.ts";

export interface Classifier {
  /** Gives each class's score for an encoded image. */
  classify(bytes: Uint8Array, signal: AbortSignal): Promise<Float32Array>;
  /** Figures for a monitor. */
  stats?(): object;
  dispose(): void;
}

type Reply = [status: number, body: object];

const MAX_BODY_BYTES = 8 << 20;
const CLASSES_SHOWN = 5;

/** Undefined if it is too long. The rest is still read, so that the client gets to see the answer. */
async function bodyOf(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  return size <= MAX_BODY_BYTES ? Buffer.concat(chunks) : undefined;
}

const bestClasses = (scores: Float32Array): object[] =>
  [...scores.keys()]
    .sort((a, b) => scores[b] - scores[a])
    .slice(0, CLASSES_SHOWN)
    .map((index) => ({ class: index, score: scores[index] }));

function statusOf({ code, message }: { code?: string; message: string }): number {
  if (code === "RESOURCE_EXHAUSTED") return message.includes("queue is full") ? 503 : 413;
  return code === "INVALID_FILE" || code === "UNSUPPORTED" ? 400 : 500;
}

async function answer(
  versions: Versions,
  request: IncomingMessage,
  signal: AbortSignal,
): Promise<Reply> {
  const route = `${request.method} ${request.url}`;
  if (route === "GET /health") return [200, { version: versions.name }];
  if (route === "GET /stats") return [200, { version: versions.name, ...versions.stats }];
  if (route !== "POST /classify") return [404, { error: "POST an image to /classify." }];
  const bytes = await bodyOf(request);
  if (!bytes) return [413, { error: `An image may have at most ${MAX_BODY_BYTES} bytes.` }];
  const [version, scores] = await versions.classify(bytes, signal);
  return [200, { version, classes: bestClasses(scores) }];
}

/** Loads the newest version, and listens on loopback. */
export async function serve(versions: Versions, port: number): Promise<Server> {
  await versions.refresh();
  const server = createServer(async (request, response) => {
    // A client that hangs up takes its run out of the queue.
    const hangUp = new AbortController();
    response.on("close", () => response.writableEnded || hangUp.abort());
    const [status, body] = await answer(versions, request, hangUp.signal).catch(
      (error): Reply => [statusOf(error), { error: error.message }],
    );
    if (status === 503) response.setHeader("retry-after", 1);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server;
}
