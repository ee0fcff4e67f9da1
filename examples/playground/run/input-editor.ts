/** One of a model's inputs. It reads values by the command line's rules. */
import { describeTensor } from "@tfn/models/internal";
import * as tfn from "tfn";
import {
  imageLayoutOf,
  tensorFromImage,
  tensorFromPixels,
} from "../../../packages/tfn/src/cli/image.ts";
import { tensorFromJson } from "../../../packages/tfn/src/cli/json.ts";
import { madeUpTensor, withSizes } from "../../../packages/tfn/src/cli/made-up.ts";
import { box, Choice, field, filePicker, fill, h, hint, select } from "../dom.ts";
import { parseNumbers } from "./numbers.ts";
import { samplePicture } from "./samples.ts";
import { Webcam } from "./webcam.ts";

type Mode = "Image" | "Webcam" | "Numbers" | "Text" | "Made up" | "Default";

const PIXEL_RANGES = ["0 to 1", "-1 to 1", "0 to 255"];
const MODELS_OWN = "The model's own";
/** A larger picture is made smaller for a model that takes any size. */
const LONGEST_FREE_SIDE = 1024;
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
      : [
          isImage && "Image",
          isImage && "Webcam",
          isSmall && "Numbers",
          "Made up",
          "Numbers",
          mayBeImage && "Image",
        ];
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

/** What an editor tells its tab. */
export interface EditorEvents {
  /** The user is typing, so the outputs are out of date. */
  onEdit(): void;
  onChange(): void;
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
  private readonly webcam = new Webcam();
  private readonly events: EditorEvents;
  private picture: Blob | undefined;
  /** Until the user sets a shape, it follows the picture. */
  private hasOwnShape = false;

  constructor(name: string, info: tfn.TensorInfo, text: string | undefined, events: EditorEvents) {
    const modes = modesFor(info);
    this.name = name;
    this.info = info;
    this.events = events;
    this.takesImages = modes.includes("Image");
    this.shape = h("input", { value: withSizes(info.shape ?? [1]).join(", ") });
    this.range = select([...(knowsPixels(info) ? [MODELS_OWN] : []), ...PIXEL_RANGES]);
    this.text = h("textarea", {
      value: text ?? exampleText(info),
      placeholder: "Numbers such as 1, 2, 3, or nested arrays",
      ariaLabel: name,
      spellcheck: false,
    });
    this.mode = new Choice(modes, () => {
      this.render();
      events.onChange();
    });
    for (const control of [this.shape, this.text, this.range]) {
      control.onchange = () => events.onChange();
      control.oninput = () => {
        this.hasOwnShape ||= control === this.shape;
        events.onEdit();
      };
    }
    this.element = box("stack", tensorTitle(name, info), this.mode.element, this.body);
    this.render();
  }

  /** Whether it gives something new each time that it is read. */
  get isLive(): boolean {
    return this.mode.value === "Webcam";
  }

  showPicture(picture: Blob): void {
    this.setPicture(picture);
    this.hasOwnShape = false;
    // Rendering again would take the focus from the button that picked it.
    if (this.mode.value === "Image") this.events.onChange();
    else this.mode.choose("Image");
  }

  stopCamera(): void {
    this.webcam.stop();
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
    const { value } = this.range;
    const range = value === MODELS_OWN ? undefined : value.split(" to ").map(Number);
    switch (this.mode.value) {
      case "Default":
        return undefined;
      case "Text":
        return oneString(this.text.value);
      case "Numbers":
        return tensorFromJson(parseNumbers(this.text.value, info.shape), info);
      case "Made up":
        return madeUpTensor(info.dtype, this.sizes());
      case "Webcam": {
        const video = await this.webcam.nextFrame();
        const fitted = this.fittedTo([video.videoHeight, video.videoWidth]);
        const { size, channels } = imageLayoutOf(fitted);
        using pixels = await tfn.fromPixelsAsync(video, { size, channels });
        return tensorFromPixels(pixels, fitted, range, () => {});
      }
      case "Image": {
        const usual = this.picture ?? (await samplePicture());
        // The user's own may have come meanwhile.
        const picture = this.picture ?? this.setPicture(usual);
        const bytes = new Uint8Array(await picture.arrayBuffer());
        if (info.dtype === "string") return oneString(bytes);
        // If the browser cannot show it, decoding it will say why.
        await this.preview.decode().catch(() => {});
        const { naturalHeight, naturalWidth } = this.preview;
        return tensorFromImage(
          bytes,
          this.fittedTo([naturalHeight, naturalWidth]),
          range,
          () => {},
        );
      }
    }
  }

  /** The input, with the sizes that it leaves free filled in. With no shape at all, a picture keeps its own. */
  private fittedTo(picture: tfn.ImageSize): tfn.TensorInfo {
    const { info } = this;
    if (!info.shape) return info;
    if (!this.hasOwnShape) {
      const { size, channels, heightAxis, isPlanar } = imageLayoutOf(info);
      const fixed = size.findIndex((side) => side > 0);
      const scale =
        fixed < 0
          ? Math.min(1, LONGEST_FREE_SIDE / Math.max(...picture))
          : size[fixed] / picture[fixed];
      const free = new Map([
        [heightAxis, picture[0] * scale],
        [heightAxis + 1, picture[1] * scale],
        [isPlanar ? heightAxis - 1 : heightAxis + 2, channels],
      ]);
      const sizes = info.shape.map((side, axis) =>
        side > 0 ? side : Math.round(free.get(axis) ?? 1) || 1,
      );
      this.shape.value = sizes.join(", ");
    }
    return { ...info, shape: this.sizes() };
  }

  private sizes(): number[] {
    const sizes = (this.shape.value.match(/[^\s,×x[\]()]+/g) ?? []).map(Number);
    if (sizes.every((size) => Number.isInteger(size) && size > 0)) return sizes;
    throw new Error("write its shape as whole numbers above 0, such as 1, 224, 224, 3.");
  }

  private setPicture(picture: Blob): Blob {
    URL.revokeObjectURL(this.preview.src);
    this.preview.src = URL.createObjectURL(picture);
    this.picture = picture;
    return picture;
  }

  private render(): void {
    const { dtype, shape, quantization } = this.info;
    const shapeField = (): HTMLElement | false =>
      dtype !== "string" && (shape?.includes(-1) ?? true) && field("Shape", this.shape);
    const beside = (picture: HTMLElement, ...first: HTMLElement[]): HTMLElement[] => [
      box(
        "row",
        picture,
        box(
          "stack grow",
          ...first,
          shape !== null && shapeField(),
          (dtype.includes("float") || quantization !== undefined) &&
            field("Pixel values", this.range),
        ),
      ),
    ];
    const bodies: Record<Mode, () => (HTMLElement | false)[]> = {
      Default: () => [hint("The model supplies this value.")],
      Text: () => [this.text],
      Numbers: () => [this.text],
      "Made up": () => [
        shapeField(),
        hint("Noise for floats and pixels, and 1 for other integers."),
      ],
      Image: () =>
        beside(
          this.preview,
          filePicker("Choose an image", { accept: "image/*" }, ([file]) => this.showPicture(file)),
        ),
      Webcam: () => beside(this.webcam.element),
    };
    if (!this.isLive) this.stopCamera();
    fill(this.body, ...bodies[this.mode.value]());
  }
}
