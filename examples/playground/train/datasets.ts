/** Points of two colours, in the square from -1 to 1. */
export type Label = 0 | 1;

export interface Point {
  readonly x: number;
  readonly y: number;
  readonly label: Label;
}

const COUNT = 320;

const jitter = (spread: number): number => spread * (Math.random() + Math.random() - 1);
const polar = (radius: number, angle: number): number[] => [
  radius * Math.cos(angle),
  radius * Math.sin(angle),
];

/** Each gives the place of a point that lies `along` its shape, from 0 to 1. */
const SHAPES = {
  Spiral: (along: number, label: Label) => polar(0.12 + 0.78 * along, 9 * along + Math.PI * label),
  Rings: (along: number, label: Label) =>
    polar(label ? 0.5 : Math.random() < 0.3 ? 0.14 : 0.85, 2 * Math.PI * along),
  Moons(along: number, label: Label) {
    const [x, y] = polar(0.58, Math.PI * along);
    return label ? [x - 0.29, y - 0.12] : [x + 0.29, 0.12 - y];
  },
  Squares(along: number, label: Label) {
    const side = along < 0.5 ? -0.48 : 0.48;
    return [side + jitter(0.42), (label ? side : -side) + jitter(0.42)];
  },
} satisfies Record<string, (along: number, label: Label) => number[]>;

export type DatasetName = keyof typeof SHAPES;
export const DATASETS = Object.keys(SHAPES) as DatasetName[];

export const makePoints = (name: DatasetName): Point[] =>
  Array.from({ length: COUNT }, (_, index) => {
    const label = (index % 2) as Label;
    const [x, y] = SHAPES[name](Math.random(), label);
    return { x: x + jitter(0.06), y: y + jitter(0.06), label };
  });

/** Every fifth point is kept from training, to test on. */
export const isHeldOut = (index: number): boolean => index % 5 === 4;
