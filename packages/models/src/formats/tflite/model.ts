/** Imports a .tflite file, or a bundle of them such as MediaPipe's .task. */

import { invalid, mapInSteps } from "@tfn/core/internal";
import { chooseEndpoints, describeEndpoints } from "../../run/endpoints.ts";
import type { ImportedGraph } from "../../run/imported-graph.ts";
import { isTfliteName, kindOf } from "../../sources/recognize.ts";
import { blameFile, type ModelFile, type Source } from "../../sources/source.ts";
import { Writer } from "./ops/writer.ts";
import { type Callable, type Member, openMember } from "./signatures.ts";

function asImported(
  { source, name }: ModelFile,
  callables: ReadonlyMap<string, Callable>,
  members: readonly Member[],
): ImportedGraph {
  // With one signature, there is no doubt which subgraph a tensor's name is in.
  const tensorNamed = callables.size === 1 ? [...callables.values()][0].tensorNamed : undefined;
  return {
    format: "tflite",
    file: source.locate(name),
    signatures: describeEndpoints(chooseEndpoints(callables, source.loading.options, tensorNamed)),
    tensorNamed,
    resizesInputs: true,
    lower: (signature, inputs, outputs) =>
      (callables.get(signature) as Callable).lower(inputs, outputs),
    *lowerSetUp() {
      const to = new Writer();
      yield* mapInSteps(members, (member) => to.call(member.lowerSetUp(), []));
      return to.finish("set_up", []);
    },
    readAsset: (path) => source.readAsset(path),
  };
}

export async function importTflite(file: ModelFile): Promise<ImportedGraph> {
  const member = await openMember(file, "").catch((error) =>
    Promise.reject(blameFile(file.source.locate(file.name), "model", error)),
  );
  return asImported(file, member.callables, [member]);
}

/** By their paths, without endings. A bundle may hold bundles, which hold none. */
async function membersIn(folder: Source, prefix = ""): Promise<[string, Member][]> {
  const members: [string, Member][] = [];
  for (const name of ((await folder.list()) ?? []).filter(isTfliteName)) {
    const file = await folder.open(name);
    const path = prefix + name.replace(/\.\w+$/, "");
    try {
      const kind = await kindOf(file);
      if (kind === "tflite") members.push([path, await openMember(file, `${path}/`)]);
      else if (kind === "zip" && !prefix) {
        const { unpack } = await import("../../sources/archive.ts");
        members.push(...(await membersIn(await unpack(file, kind), `${path}/`)));
      } else invalid("this is not a TFLite model.");
    } catch (error) {
      throw blameFile(folder.locate(name), "model", error);
    }
  }
  return members;
}

/** Each model becomes a signature. */
export async function importBundle(bundle: ModelFile, unpacked: Source): Promise<ImportedGraph> {
  const members = await membersIn(unpacked);
  const callables = members.flatMap(([path, { callables }]) =>
    [...callables].map(([key, each]): [string, Callable] => [
      callables.size > 1 ? `${path}/${key}` : path,
      each,
    ]),
  );
  return asImported(
    bundle,
    new Map(callables),
    members.map(([, member]) => member),
  );
}
