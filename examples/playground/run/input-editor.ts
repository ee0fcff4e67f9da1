/** One of a model's inputs. It reads values by the command line's rules. */
import { describeTensor } from "@tfn/models/internal";
import * as tfn from "tfn";
import { tensorFromImage } from "../../../packages/tfn/src/cli/image.ts";
import { parseJson, tensorFromJson } from "../../../packages/tfn/src/cli/json.ts";
import { madeUpTensor, withSizes } from "../../../packages/tfn/src/cli/made-up.ts";
import { box, Choice, field, filePicker, fill, h, hint, select } from "../dom.ts";
import { samplePicture } from "./samples.ts";

type Mode = "Image" | "Numbers" | "Text" | "Made up" | "Default";

const PIXEL_RANGES = ["0 to 1", "-1 to 1", "0 to 255"];
const MODELS_OWN = "The model's own";
const FREE_IMAGE_SIZE = 256;
const MOST_TYPED_VALUES = 32;

export const tensorTitle = (name: string, info: tfn.TensorInfo): HTMLElement =>
  box("tensor-title", h("code", {}, name), h("span", {}, describeTensor(info)));

const countOf = (shape: tfn.Shape): number => shape.reduce((count, size) => count * size, 1);

const knowsPixels = ({ normalization, quantization }: tfn.TensorInfo): boolean =>
  Boolean(normalization ?? quantization);

/** The likeliest first. */
function modesFor({ dtype, shape, optional }: tfn.TensorInfo): Mode[] {
  const isImage = shape?.length === 4 && [shape[1], shape[3]].some((n) => [1, 3, 4].includes(n));
  const isSmall = !shape || countOf(withSizes(shape)) <= MOST_TYPED_VALUES;
  const mayBeImage = !shape || shape.length === 3 || shape.length === 4;
  const modes: (Mode | false | undefined)[] =
    dtype === "string"
      ? ["Text", "Image"]
      : [isImage && "Image", isSmall && "Numbers", "Made up", "Numbers", mayBeImage && "Image"];
  return [...new Set([optional && "Default", ...modes])].filter(Boolean) as Mode[];
}

function exampleText({ dtype, shape }: tfn.TensorInfo): string {
  if (dtype === "string") return "Hello";
  const sizes = withSizes(shape ?? [1]);
  if (countOf(sizes) > MOST_TYPED_VALUES) return "";
  const nest = ([size, ...rest]: number[]): string =>
    size === undefined ? "1" : `[${new Array(size).fill(nest(rest)).join(", ")}]`;
  return nest(sizes);
}

/** Reads JSON, or bare numbers, which are given the input's shape. */
function parseNumbers(text: string, { shape }: tfn.TensorInfo): unknown {
  try {
    if (/[[{]/.test(text)) return parseJson(text);
    const values = parseJson(`[${text.match(/[^\s,]+/g) ?? ""}]`) as unknown[];
    // The last free axis takes up the values, and any others have size 1.
    const sizes = shape?.map(Math.abs) ?? [values.length];
    const free = shape?.lastIndexOf(-1) ?? -1;
    if (free >= 0) sizes[free] = Math.ceil(values.length / countOf(sizes));
    return { shape: sizes, values };
  } catch (cause) {
    const message = "write numbers such as 1, 2, 3, or nested arrays such as [[1, 2], [3, 4]].";
    throw new Error(message, { cause });
  }
}

export class InputEditor {
  readonly element: HTMLElement;
  readonly name: string;
  /** Whether a picture that is dropped on the page could go here. */
  readonly takesImages: boolean;
  private readonly info: tfn.TensorInfo;
  private readonly mode: Choice<Mode>;
  private readonly body = box("stack");
  private readonly text: HTMLTextAreaElement;
  private readonly shape: HTMLInputElement;
  private readonly range: HTMLSelectElement;
  private readonly preview = h("img", { className: "picture small", alt: "The input image" });
  private readonly onChange: () => void;
  private picture: Blob | undefined;

  constructor(name: string, info: tfn.TensorInfo, text: string | undefined, onChange: () => void) {
    const modes = modesFor(info);
    const free = modes[0] === "Image" ? { batch: 1, size: FREE_IMAGE_SIZE } : undefined;
    this.name = name;
    this.info = info;
    this.onChange = onChange;
    this.takesImages = modes.includes("Image");
    this.shape = h("input", { value: withSizes(info.shape ?? [1], free).join(", ") });
    this.range = select([...(knowsPixels(info) ? [MODELS_OWN] : []), ...PIXEL_RANGES]);
    this.text = h("textarea", {
      value: text ?? exampleText(info),
      placeholder: "Numbers such as 1, 2, 3, or nested arrays",
      ariaLabel: name,
      spellcheck: false,
    });
    this.mode = new Choice(modes, () => this.changed());
    for (const control of [this.shape, this.text, this.range]) control.onchange = onChange;
    this.element = box("stack", tensorTitle(name, info), this.mode.element, this.body);
    this.render();
  }

  showPicture(picture: Blob): void {
    this.setPicture(picture);
    this.mode.choose("Image");
  }

  /** Gives nothing if the model is to use its default. */
  async read(): Promise<tfn.Tensor | undefined> {
    try {
      return await this.make();
    } catch (cause) {
      throw new Error(`Input ${this.name}: ${(cause as Error).message}`, { cause });
    }
  }

  private async make(): Promise<tfn.Tensor | undefined> {
    const { info } = this;
    const oneString = (value: string | Uint8Array): tfn.Tensor =>
      tfn.tensor([value], info.shape?.map(() => 1) ?? [1], "string");
    switch (this.mode.value) {
      case "Default":
        return undefined;
      case "Text":
        return oneString(this.text.value);
      case "Numbers":
        return tensorFromJson(parseNumbers(this.text.value, info), info);
      case "Made up":
        return madeUpTensor(info.dtype, this.sizes());
      case "Image": {
        const picture = this.picture ?? this.setPicture(await samplePicture());
        const bytes = new Uint8Array(await picture.arrayBuffer());
        if (info.dtype === "string") return oneString(bytes);
        // With no shape at all, the picture keeps its own.
        const fitted = { ...info, shape: info.shape && this.sizes() };
        const { value } = this.range;
        const range = value === MODELS_OWN ? undefined : value.split(" to ").map(Number);
        return tensorFromImage(bytes, fitted, range, () => {});
      }
    }
  }

  private sizes(): number[] {
    return (this.shape.value.match(/[^\s,×x[\]]+/g) ?? []).map(Number);
  }

  private setPicture(picture: Blob): Blob {
    const href = URL.createObjectURL(picture);
    this.preview.onload = () => URL.revokeObjectURL(href);
    this.preview.src = href;
    this.picture = picture;
    return picture;
  }

  private changed(): void {
    this.render();
    this.onChange();
  }

  private render(): void {
    const { dtype, shape, quantization } = this.info;
    const shapeField = (): HTMLElement | false =>
      dtype !== "string" && (shape?.includes(-1) ?? true) && field("Shape", this.shape);
    const bodies: Record<Mode, () => (HTMLElement | false)[]> = {
      Default: () => [hint("The model supplies this value.")],
      Text: () => [this.text],
      Numbers: () => [this.text],
      "Made up": () => [
        shapeField(),
        hint("Noise for floats and pixels, and 1 for other integers."),
      ],
      Image: () => [
        box(
          "row",
          this.preview,
          box(
            "stack grow",
            filePicker("Choose an image", { accept: "image/*" }, ([file]) =>
              this.showPicture(file),
            ),
            shape !== null && shapeField(),
            (dtype.includes("float") || quantization !== undefined) &&
              field("Pixel values", this.range),
          ),
        ),
      ],
    };
    fill(this.body, ...bodies[this.mode.value]());
  }
}
