import { h } from "../dom.ts";

const REASONS: Readonly<Record<string, string>> = {
  NotAllowedError: "this page may not use the camera. Allow it in the browser, and press Run.",
  NotFoundError: "there is no camera.",
  NotReadableError: "another program is using the camera.",
};

/** A camera that is on only between the first frame that is asked for and `stop`. */
export class Webcam {
  readonly element = h("video", {
    className: "picture small",
    muted: true,
    playsInline: true,
    ariaLabel: "The camera",
  });
  private stream: Promise<MediaStream> | undefined;

  async nextFrame(): Promise<HTMLVideoElement> {
    const { element } = this;
    this.stream ??= navigator.mediaDevices.getUserMedia({ video: true });
    try {
      const stream = await this.stream;
      if (element.srcObject !== stream) element.srcObject = stream;
      await element.play();
    } catch (cause) {
      this.stop();
      throw new Error(REASONS[(cause as Error).name] ?? (cause as Error).message, { cause });
    }
    await new Promise(requestAnimationFrame);
    return element;
  }

  stop(): void {
    this.stream?.then(
      (stream) => stream.getTracks().map((track) => track.stop()),
      () => {},
    );
    this.stream = undefined;
  }
}
