import { forOps, type Rules, rule } from "./rule.ts";

/** Ops that hand their inputs on unchanged. They differ only in their gradients. */
export const IDENTITY_OPS =
  "Identity IdentityN StopGradient PreventGradient Snapshot PlaceholderWithDefault GuaranteeConst DebugGradientIdentity";

export const identityRules: Rules = {
  ...forOps(
    IDENTITY_OPS,
    rule((inputs) => ({ shapes: inputs.map(({ shape }) => shape) }), { partial: true }),
  ),
  NoOp: rule(() => ({ shapes: [] })),
};

const identities = new Set(IDENTITY_OPS.split(" "));
export const isIdentity = (op: string): boolean => identities.has(op);
