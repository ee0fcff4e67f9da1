import {
  cast,
  fusedOp,
  type Instruction,
  type Lowering,
  type Lowerings,
  type Value,
} from "@tfn/compiler";
import type { Shape } from "@tfn/core";
import {
  DTYPES,
  deriveAll,
  forOps,
  hostTensor,
  isFloat,
  isLess,
  KERNEL_RADII,
  type ResizeAttributes,
  type ResizeGeometry,
  sameShape,
  sizeOf,
} from "@tfn/core/internal";
import {
  CROP_AND_RESIZE,
  type FILTERS,
  type PICTURES,
  PROJECT,
  RESAMPLE,
  RESIZE_BILINEAR,
  RESIZE_GRADIENT,
  RESIZE_NEAREST,
  RESIZE_TAPS,
} from "../commands/image.ts";
import type { Fields } from "../commands/schema.ts";
import { type Emitter, lowering, lowers } from "../lowering.ts";
import { writeAs } from "./precision.ts";

type Filter = (typeof FILTERS)[number];
type Resize = Instruction<ResizeGeometry, ResizeAttributes>;
type Pictures = Record<"x" | "y", Value> &
  Record<Exclude<keyof typeof PICTURES, "x" | "y">, number>;

const { fround } = Math;

const TAPS = fusedOp<Omit<Fields<typeof RESIZE_TAPS.layout>, "taps">>("ResizeTaps");

export const lowerResizeTaps = lowers(TAPS, ({ geometry, outputs: [taps] }, emit) =>
  emit.command(RESIZE_TAPS, { ...geometry, taps }),
);

interface Sampling extends Record<"inSize" | "outSize" | "translation" | "radius", number> {
  readonly filter: Filter;
  readonly alignCorners: boolean;
  readonly antialias: boolean;
  readonly scale: number | undefined;
}

/** The step between samples, the first one's offset, the filter's stretch, and its number of taps. */
function measureTaps(sampling: Sampling): number[] {
  const { filter, inSize, outSize, alignCorners, antialias, scale, translation, radius } = sampling;
  const corners = alignCorners && inSize > 1 && outSize > 1 ? 1 : 0;
  const step = fround(scale ? 1 / scale : (inSize - corners) / (outSize - corners));
  const offset = scale ? -step * translation : 0;
  const stretch = antialias ? Math.max(step, 1) : 1;
  const widths: Partial<Record<Filter, number>> = {
    nearest: 1,
    bilinear: 2,
    bicubic: 4,
    area: Math.ceil(step) + 2,
  };
  const width = widths[filter] ?? Math.min(2 * Math.ceil(fround(radius * stretch)) + 1, inSize);
  return [step, offset, stretch, width];
}

/** The table, of shape [outSize, width, 2], for axis 1 or 2. `given` overrides `kernel_type`. */
function tapsOf(
  emit: Emitter,
  { attrs, geometry }: Resize,
  given: Filter | undefined,
  axis: number,
  inSize: number,
  outSize: number,
): Value {
  const filter = given ?? (attrs.kernel_type?.toLowerCase() as Filter);
  const { align_corners: alignCorners = false, half_pixel_centers: halfPixel = false } = attrs;
  const scale = given ? undefined : geometry.scale?.[axis - 1];
  const translation = geometry.translation?.[axis - 1] ?? 0;
  const radius = KERNEL_RADII.get(filter) ?? 0;
  const { antialias = false } = attrs;
  const sampling = { filter, inSize, outSize, alignCorners, antialias, scale, translation, radius };
  const [step, offset, stretch, width] = deriveAll(sampling, measureTaps);
  return emit.fused(
    TAPS,
    [],
    { filter, inSize, outSize, width, alignCorners, halfPixel, step, offset, radius, stretch },
    [{ dtype: "int32", shape: [outSize, width, 2] }],
  )[0];
}

function pictures(x: Value, y: Value, from: Shape = x.shape, to: Shape = y.shape): Pictures {
  const [images, inH, inW, channels] = from;
  return { x, y, images, inH, inW, outH: to[1], outW: to[2], channels };
}

const withTaps = (
  emit: Emitter,
  resize: Resize,
  fields: Pictures,
  rowFilter: Filter | undefined,
  columnFilter: Filter | undefined,
): Pictures & { rows: Value; columns: Value } => ({
  ...fields,
  rows: tapsOf(emit, resize, rowFilter, 1, fields.inH, fields.outH),
  columns: tapsOf(emit, resize, columnFilter, 2, fields.inW, fields.outW),
});

/** Rows first, then columns. */
const separable = (filter?: Filter): Lowering =>
  lowering((resize: Resize, emit) => {
    const [output] = resize.outputs;
    let x = cast(emit, resize.inputs[0], "float32");
    for (const axis of [1, 2]) {
      const [inSize, outSize] = [x.shape[axis], output.shape[axis]];
      const y = axis === 1 ? emit.temporary("float32", x.shape.with(1, outSize)) : output;
      const taps = tapsOf(emit, resize, filter, axis, inSize, outSize);
      const [outer, inner] = [sizeOf(x.shape.slice(0, axis)), sizeOf(x.shape.slice(axis + 1))];
      emit.command(RESAMPLE, { x, y, taps, width: taps.shape[1], outer, inSize, outSize, inner });
      x = y;
    }
  });

function spread(
  emit: Emitter,
  resize: Resize,
  x: Value,
  y: Value,
  rowFilter?: Filter,
  columnFilter?: Filter,
): void {
  const fields = withTaps(emit, resize, pictures(x, y, y.shape, x.shape), rowFilter, columnFilter);
  const [rowWidth, columnWidth] = [fields.rows.shape[1], fields.columns.shape[1]];
  const dtypes = { fromDtype: x.dtype, toDtype: y.dtype };
  emit.command(RESIZE_GRADIENT, { ...fields, ...dtypes, rowWidth, columnWidth });
}

const gradient = (filter: Filter): Lowering =>
  lowering((resize: Resize, emit) => {
    const [[grads], [output]] = [resize.inputs, resize.outputs];
    const isWhole = !isFloat(output.dtype);
    const dtype = isWhole || output.dtype === "float64" ? "float64" : "float32";
    // Only here does TensorFlow weight in float32 whatever the result's dtype.
    const x = filter === "bilinear" ? grads : cast(emit, grads, dtype);
    const sums = emit.temporary(dtype, output.shape);
    spread(emit, resize, x, sums, filter, filter);
    // Going through int64 makes integer sums wrap around.
    emit.alias(output, cast(emit, isWhole ? cast(emit, sums, "int64") : sums, output.dtype));
  });

const crop = (result: (typeof CROP_AND_RESIZE.layout.result)[number]): Lowering =>
  lowering(({ inputs, outputs: [output], attrs }: Instruction, emit) => {
    const grads = result === "crops" ? undefined : inputs[0];
    const image = result === "imageGradient" ? output : inputs[grads ? 1 : 0];
    const [boxes, indices] = inputs.slice(result === "boxesGradient" ? 2 : 1);
    const x = image === output ? inputs[0] : cast(emit, image, "float32");
    const isWide = output.dtype === "float64";
    writeAs(emit, output, isWide ? "float64" : "float32", (y) =>
      emit.command(
        CROP_AND_RESIZE,
        {
          ...pictures(x, y, image.shape, (grads ?? output).shape),
          result,
          grads,
          boxes,
          indices,
          count: indices.size,
          isNearest: attrs.method === "nearest",
          fill: (attrs.extrapolation_value as number | undefined) ?? 0,
          isWide,
        },
        (value, position) =>
          position < 0
            ? "the boxes must be finite."
            : `box_ind[${position}] is ${value}, which is not in [0, ${image.shape[0]}).`,
      ),
    );
  });

export const resizeLowerings: Lowerings = {
  ResizeBilinear: lowering((resize: Resize, emit) => {
    const [[image], [y]] = [resize.inputs, resize.outputs];
    if (sameShape(image.shape, y.shape)) return emit.alias(y, cast(emit, image, "float32"));
    const x = image.dtype === "uint8" ? image : cast(emit, image, "float32");
    const fields = withTaps(emit, resize, pictures(x, y), "bilinear", "bilinear");
    emit.command(RESIZE_BILINEAR, { ...fields, dtype: x.dtype });
  }),
  ResizeNearestNeighbor: lowering((resize: Resize, emit) => {
    const [[x], [y]] = [resize.inputs, resize.outputs];
    const fields = withTaps(emit, resize, pictures(x, y), "nearest", "nearest");
    emit.command(RESIZE_NEAREST, { ...fields, channels: fields.channels * DTYPES[x.dtype].bytes });
  }),
  ResizeBicubic: separable("bicubic"),
  ResizeArea: separable("area"),
  ScaleAndTranslate: separable(),
  ResizeBilinearGrad: gradient("bilinear"),
  ResizeBicubicGrad: gradient("bicubic"),
  ResizeNearestNeighborGrad: gradient("nearest"),
  // Its kernels are wide, so each pass spreads along one axis and leaves the other as it is.
  ScaleAndTranslateGrad: lowering((resize: Resize, emit) => {
    const [[grads], [y]] = [resize.inputs, resize.outputs];
    const columns = emit.temporary("float32", grads.shape.with(2, y.shape[2]));
    spread(emit, resize, grads, columns, "nearest", undefined);
    spread(emit, resize, columns, y, undefined, "nearest");
  }),
  CropAndResize: crop("crops"),
  CropAndResizeGradImage: crop("imageGradient"),
  CropAndResizeGradBoxes: crop("boxesGradient"),
  ...forOps(
    "ImageProjectiveTransformV2 ImageProjectiveTransformV3",
    lowering(({ inputs, outputs: [output], attrs }: Instruction, emit) => {
      const [images, transforms, , fill = emit.literal(hostTensor(0))] = inputs;
      const isNearest = attrs.interpolation === "NEAREST";
      const dtype = isNearest ? images.dtype : "float32";
      writeAs(emit, output, dtype, (y) =>
        emit.command(PROJECT, {
          ...pictures(cast(emit, images, dtype), y),
          transforms,
          transformStride: isLess(8, transforms.size) ? 8 : 0,
          fill: cast(emit, cast(emit, fill, images.dtype), dtype),
          edge: (attrs.fill_mode as string).toLowerCase() as "constant",
          isNearest,
          elementBytes: DTYPES[dtype].bytes,
        }),
      );
    }),
  ),
};
