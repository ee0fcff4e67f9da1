/** The classes of Keras's initialisers, regularisers and constraints, each with its options. */

export type Role = "initializer" | "regularizer" | "constraint";

const SCALED = ["seed", "inputAxes", "outputAxes"];
const NORMAL = ["mean", "stddev", "seed"];

export const DESCRIBED: Readonly<Record<Role, Readonly<Record<string, readonly string[]>>>> = {
  initializer: {
    Zeros: [],
    Ones: [],
    Constant: ["value"],
    Identity: ["gain"],
    Orthogonal: ["gain", "seed"],
    RandomNormal: NORMAL,
    TruncatedNormal: NORMAL,
    RandomUniform: ["minval", "maxval", "seed"],
    VarianceScaling: ["scale", "mode", "distribution", ...SCALED],
    GlorotUniform: SCALED,
    GlorotNormal: SCALED,
    HeUniform: SCALED,
    HeNormal: SCALED,
    LecunUniform: SCALED,
    LecunNormal: SCALED,
    STFT: ["side", "window", "scaling", "periodic"],
  },
  regularizer: {
    L1: ["l1"],
    L2: ["l2"],
    L1L2: ["l1", "l2"],
    OrthogonalRegularizer: ["factor", "mode"],
  },
  constraint: {
    NonNeg: [],
    RadialConstraint: [],
    MaxNorm: ["maxValue", "axis"],
    UnitNorm: ["axis"],
    MinMaxNorm: ["minValue", "maxValue", "rate", "axis"],
  },
};

const ROLES = Object.keys(DESCRIBED) as Role[];

export const roleOfClass = (className: string): Role | undefined =>
  ROLES.find((role) => Object.hasOwn(DESCRIBED[role], className));

/** What an option such as "kernelInitializer" holds. */
export const roleOfOption = (name: string): Role | undefined =>
  ROLES.find((role) => name.toLowerCase().endsWith(role));
