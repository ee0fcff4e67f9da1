import { type SymbolicTensor, symbolsIn } from "../../../symbolic-tensor.ts";
import { type Sizes, shapedAs } from "../computed-sizes.ts";
import { FunctionLayer, InputAt, mapLeaves } from "../function-layer.ts";
import { type Signature, withDefaults } from "../signature.ts";
import type { Definition } from "./index.ts";
import { asKerasOperations } from "./rewrite.ts";

/** Adds a call of `tf.<path>` to a model. Its layer's config is the arguments. */
export function applyTfFunction(
  path: string,
  { signature, run, isRandom }: Definition,
  args: Signature,
  name: string,
): SymbolicTensor[] {
  const inputs = [...new Set(symbolsIn(args))];
  const places = new Map<unknown, InputAt>(inputs.map((input, at) => [input, new InputAt(at)]));
  const config = mapLeaves(args, (leaf) => places.get(leaf) ?? leaf) as Signature;
  const layer = new FunctionLayer(
    {
      className: `tf.${path}`,
      module: "tensorflow",
      mayReturnInput: path === "cast" || path === "convert_to_tensor",
      ...(/^(reshape|raw_ops\.Reshape)$/.test(path) && {
        standIn: (fill, [x]) => shapedAs(x, fill(config.shape) as Sizes),
      }),
      compute: (fill) => run(withDefaults(signature, fill(config) as Signature)),
      file: {
        rewrite: (own, given) => asKerasOperations(own as FunctionLayer, given),
        write: () => "it is a size that the model computes from a shape",
      },
    },
    config,
    name,
  );
  // A model knows by this argument that its runs draw numbers.
  return [layer.apply(inputs, isRandom ? { training: true } : {})].flat();
}
