import { isLess } from "../sizes/arithmetic.ts";
import { invalid } from "../support/errors.ts";
import { formatShape, type Shape, sameShape } from "../tensor/shape.ts";
import {
  checkRank,
  forOps,
  type Inferred,
  type Operand,
  type Rules,
  rule,
  vectorOf,
} from "./rule.ts";

export interface ResizeAttributes {
  readonly align_corners?: boolean;
  readonly half_pixel_centers?: boolean;
  readonly kernel_type?: string;
  readonly antialias?: boolean;
}

export interface ResizeGeometry extends Inferred {
  /** ScaleAndTranslate's, for rows and then columns. */
  readonly scale?: readonly number[];
  readonly translation?: readonly number[];
}

/** The reach of each of ScaleAndTranslate's kernels, in pixels. */
export const KERNEL_RADII: ReadonlyMap<string, number> = new Map(
  Object.entries({
    box: 1,
    triangle: 1,
    gaussian: 1.5,
    keyscubic: 2,
    mitchellcubic: 2,
    lanczos1: 1,
    lanczos3: 3,
    lanczos5: 5,
  }),
);

function positive(name: string, sizes: Shape): Shape {
  if (!sizes.every((size) => isLess(0, size)))
    invalid(`${name} must be positive, but is [${sizes}].`);
  return sizes;
}

/** Returns the batch size and the channels. */
function checkImages(name: string, images: Pick<Operand, "shape">): [number, number] {
  const [batch, height, width, channels] = checkRank(name, images, 4);
  positive(`the height and width of ${name}`, [height, width]);
  return [batch, channels];
}

function checkShapeIs(name: string, { shape }: Operand, wanted: Shape): void {
  if (!sameShape(shape, wanted)) {
    invalid(`${name} must have shape ${formatShape(wanted)}, but has ${formatShape(shape)}.`);
  }
}

function checkChannels(images: Operand): Operand {
  positive("the number of channels", images.shape.slice(3));
  return images;
}

const sizeIn = (size: Operand): Shape => positive("the size", vectorOf("the size", size, 2));

function resized(images: Operand, size: Shape, attrs: ResizeAttributes): Shape {
  if (attrs.align_corners && attrs.half_pixel_centers) {
    invalid("align_corners and half_pixel_centers cannot both be true.");
  }
  const [batch, channels] = checkImages("the images", images);
  return [batch, ...size, channels];
}

function unresized(grads: Operand, original: Operand, attrs: ResizeAttributes): Shape {
  checkImages("grads", grads);
  checkShapeIs("grads", grads, resized(original, grads.shape.slice(1, 3), attrs));
  return original.shape;
}

function scaled(
  shape: Shape,
  [scale, translation]: readonly Operand[],
  { kernel_type = "" }: ResizeAttributes,
): ResizeGeometry {
  if (!KERNEL_RADII.has(kernel_type.toLowerCase())) {
    invalid(`kernel_type "${kernel_type}" is not one of ${[...KERNEL_RADII.keys()].join(", ")}.`);
  }
  const geometry = {
    shapes: [shape],
    scale: positive("scale", vectorOf("scale", scale, 2)),
    translation: vectorOf("translation", translation, 2),
  };
  const numbers = [...geometry.scale, ...geometry.translation];
  if (!numbers.every(Number.isFinite)) invalid(`scale and translation must be finite: ${numbers}.`);
  return geometry;
}

/** The shape of the crops. */
function cropped(
  image: Pick<Operand, "shape">,
  boxes: Operand,
  indices: Operand,
  size: Shape,
): Shape {
  const [, channels] = checkImages("the images", image);
  const count = boxes.size === 0 && indices.size === 0 ? 0 : checkRank("boxes", boxes, 2)[0];
  if (count !== 0 || indices.size !== 0) {
    checkShapeIs("boxes", boxes, [count, 4]);
    checkShapeIs("box_ind", indices, [count]);
  }
  return [count, ...size, channels];
}

function checkCropGradient(
  grads: Operand,
  image: Pick<Operand, "shape">,
  boxes: Operand,
  indices: Operand,
): void {
  checkImages("grads", grads);
  checkShapeIs("grads", grads, cropped(image, boxes, indices, grads.shape.slice(1, 3)));
}

export const resizeRules: Rules = {
  ...forOps(
    "ResizeBilinear ResizeNearestNeighbor ResizeBicubic ResizeArea",
    rule(
      ([images, size], attrs: ResizeAttributes) => ({
        shapes: [resized(checkChannels(images), sizeIn(size), attrs)],
      }),
      { values: [1] },
    ),
  ),
  ResizeNearestNeighborGrad: rule(
    ([grads, size], attrs: ResizeAttributes) => ({ shapes: [resized(grads, sizeIn(size), attrs)] }),
    { values: [1] },
  ),
  ...forOps(
    "ResizeBilinearGrad ResizeBicubicGrad",
    rule(([grads, original], attrs: ResizeAttributes) => ({
      shapes: [unresized(grads, original, attrs)],
    })),
  ),
  ScaleAndTranslate: rule(
    ([images, size, ...rest], attrs: ResizeAttributes) =>
      scaled(resized(checkChannels(images), sizeIn(size), attrs), rest, attrs),
    { values: [1, 2, 3] },
  ),
  ScaleAndTranslateGrad: rule(
    ([grads, original, ...rest], attrs: ResizeAttributes) =>
      scaled(unresized(grads, original, attrs), rest, attrs),
    { values: [2, 3] },
  ),
  CropAndResize: rule(
    ([image, boxes, indices, size]) => ({ shapes: [cropped(image, boxes, indices, sizeIn(size))] }),
    { values: [3] },
  ),
  CropAndResizeGradImage: rule(
    ([grads, boxes, indices, size]) => {
      const shape = vectorOf("image_size", size, 4);
      if (isLess(shape[0], 0)) invalid(`image_size cannot be [${shape}].`);
      checkCropGradient(grads, { shape }, boxes, indices);
      return { shapes: [shape] };
    },
    { values: [3] },
  ),
  CropAndResizeGradBoxes: rule(([grads, image, boxes, indices]) => {
    checkCropGradient(grads, image, boxes, indices);
    return { shapes: [[indices.size, 4]] };
  }),
  ...forOps(
    "ImageProjectiveTransformV2 ImageProjectiveTransformV3",
    rule(
      ([images, transforms, size, fill], attrs: { interpolation: string; fill_mode: string }) => {
        const [batch, , , channels] = checkRank("images", images, 4);
        checkShapeIs("transforms", transforms, [transforms.shape[0] === 1 ? 1 : batch, 8]);
        if (fill) checkRank("fill_value", fill, 0);
        if (!/^(NEAREST|BILINEAR)$/.test(attrs.interpolation)) {
          invalid(`interpolation must be NEAREST or BILINEAR, not "${attrs.interpolation}".`);
        }
        if (!/^(CONSTANT|REFLECT|WRAP|NEAREST)$/.test(attrs.fill_mode)) {
          invalid(
            `fill_mode must be CONSTANT, REFLECT, WRAP or NEAREST, not "${attrs.fill_mode}".`,
          );
        }
        return { shapes: [[batch, ...sizeIn(size), channels]] };
      },
      { values: [2] },
    ),
  ),
};
