import type { Envelope, Reply, Request } from "./messages.ts";
import { instantiate, type KernelExports } from "./module.ts";

/** A worker's side of a Channel. Returns the listener for its messages. */
export function serve(post: (reply: Reply) => void): (envelope: Envelope) => Promise<void> {
  let kernels: KernelExports;

  async function answer(request: Request): Promise<unknown> {
    if (request.kind === "replay") return kernels.tfn_replay(...request.args);
    kernels = await instantiate(request.module, request.memory);
    kernels.__stack_pointer.value = request.stackTop;
    return undefined;
  }

  return async ({ id, request }) => {
    try {
      post({ id, answer: await answer(request) });
    } catch (error) {
      const { code = "INTERNAL", message, op } = error as NonNullable<Reply["error"]>;
      return post({ id, error: { code, message, op } });
    }
    if (request.kind === "join" && request.helps) kernels.tfn_worker();
  };
}
