/** The first tab: open a model, feed it, and see its outputs and its time. */
import * as tfn from "tfn";
import { fetched } from "../../../packages/tfn/src/cli/fetched.ts";
import { notesOn } from "../../../packages/tfn/src/cli/tensor-notes.ts";
import {
  box,
  button,
  card,
  field,
  figure,
  filePicker,
  fill,
  h,
  hint,
  milliseconds,
  problem,
  select,
} from "../dom.ts";
import { droppedFiles } from "./dropped-files.ts";
import { InputEditor, tensorTitle } from "./input-editor.ts";
import { outputViews } from "./outputs.ts";
import { SAMPLES, type Sample } from "./samples.ts";
import { timingViews } from "./timing.ts";

const FORMATS: Record<tfn.ModelFormat, string> = {
  saved_model: "SavedModel",
  graph_def: "GraphDef",
  tfjs_graph: "TF.js graph",
  tfjs_layers: "TF.js layers",
  keras: "Keras",
  tflite: "TFLite",
};

const AS_SAVED = "As saved";

const isPicture = ({ type }: File): boolean => type.startsWith("image/");

function fromFiles(files: Map<string, File>): Sample {
  const tops = new Set([...files.keys()].map((path) => path.split("/")[0]));
  const name = tops.size === 1 ? [...tops][0] : `${files.size} files`;
  return { name, load: (options) => tfn.loadModel(files, options) };
}

export class RunTab {
  readonly element: HTMLElement;
  private readonly summary = box("stack");
  private readonly inputs = box("stack apart");
  private readonly outputs = box("stack apart");
  private readonly timing = box("stack apart");
  private readonly staleNote = h("p", { className: "hint stale-note", role: "status" });
  private readonly notice = box("stack");
  private readonly precision = select([AS_SAVED, "float32", "float16", "int8"]);
  private readonly runButton = button("Run", () => this.run(), "primary");
  private readonly stopButton = button("Stop", () => this.stop());
  private readonly inputCard = card(
    "Inputs",
    this.inputs,
    box("row", this.runButton, this.stopButton),
  );
  private sample = SAMPLES[0];
  private model: tfn.Model | undefined;
  private signature = "";
  private editors: InputEditor[] = [];
  private task = new AbortController();

  constructor() {
    const pick = (files: File[]): Promise<void> =>
      this.take(new Map(files.map((file) => [file.webkitRelativePath || file.name, file])));
    this.precision.onchange = () => this.reopen();
    const dropZone = box(
      "drop",
      h("strong", {}, "Drop a model anywhere"),
      hint(
        "A SavedModel, .keras, .h5, .tflite, .task, frozen .pb or TF.js model, or a zip or tar of one. It never leaves this page.",
      ),
      box(
        "row",
        filePicker("Choose files", { multiple: true }, pick),
        filePicker("Choose a folder", { webkitdirectory: true }, pick),
      ),
    );
    const samples = SAMPLES.map((sample) => button(sample.name, () => this.open(sample), "chip"));
    this.element = box(
      "columns",
      box(
        "stack apart",
        card(
          "Model",
          dropZone,
          box("row", hint("Or try"), ...samples),
          field("Precision", this.precision),
          this.notice,
          this.summary,
        ),
        this.inputCard,
      ),
      box(
        "stack apart",
        card("Outputs", this.staleNote, this.outputs),
        card("Time per op", this.timing),
      ),
    );
    void this.open(SAMPLES[0]);
  }

  async drop(transfer: DataTransfer): Promise<void> {
    await droppedFiles(transfer).then(
      (files) => this.take(files),
      (error) => fill(this.notice, problem(error)),
    );
  }

  stop(): void {
    this.task.abort();
    for (const editor of this.editors) editor.stopCamera();
  }

  /** Loads the same model for another backend or precision. The inputs stay. */
  reopen(): Promise<void> {
    return this.open(this.sample, this.editors);
  }

  async open(sample: Sample, kept: InputEditor[] = [], picture?: File): Promise<void> {
    const { name, load } = sample;
    this.stop();
    const signal = this.newTask();
    this.model?.dispose();
    this.model = undefined;
    this.sample = sample;
    this.editors = kept;
    this.inputCard.hidden = true;
    fill(this.notice);
    fill(this.outputs, hint("Open a model to see its outputs."));
    fill(this.timing, hint("Open a model to see where its time goes."));
    const bar = h("progress");
    fill(this.summary, h("h3", {}, name), bar);
    try {
      const startMs = performance.now();
      const { value } = this.precision;
      const model = await load({
        signal,
        precision: value === AS_SAVED ? undefined : (value as tfn.Precision),
        onProgress: ({ loadedBytes, totalBytes }) =>
          Object.assign(bar, { max: totalBytes, value: loadedBytes }),
      });
      if (signal.aborted) return model.dispose();
      this.model = model;
      this.describe(name, model, performance.now() - startMs);
      if (picture) this.showPicture(picture);
    } catch (error) {
      if (signal === this.task.signal)
        fill(this.summary, h("h3", {}, name), signal.aborted ? hint("Stopped.") : problem(error));
    }
  }

  /** A picture goes to the first input that takes one. Anything else is a model, which may have pictures of its own. */
  private async take(files: Map<string, File>): Promise<void> {
    const pictures = [...files].filter(
      ([path, file]) => isPicture(file) && !/(^|\/)assets\//.test(path),
    );
    const others = new Map(
      [...files].filter(([path]) => !pictures.some(([other]) => other === path)),
    );
    const picture = pictures[0]?.[1];
    if (others.size > 0) await this.open(fromFiles(others), [], picture);
    else if (picture) this.showPicture(picture);
  }

  private showPicture(picture: File): void {
    const editor = this.editors.find(({ takesImages }) => takesImages);
    fill(
      this.notice,
      !editor && problem(`${picture.name} is an image, and no input here takes one.`),
    );
    editor?.showPicture(picture);
  }

  private describe(name: string, model: tfn.Model, loadMs: number): void {
    const names = Object.keys(model.signatures);
    const wanted = [this.editors.length > 0 ? this.signature : "", "serving_default"];
    const signatures = select(
      names,
      wanted.find((each) => names.includes(each)),
    );
    const sides = box("stack");
    const weights = model.variables.reduce((sum, { size }) => sum + size, 0);
    fill(
      this.summary,
      h("h3", {}, name),
      box(
        "figures",
        figure("format", FORMATS[model.format]),
        weights > 0 && figure("weights", weights.toLocaleString("en")),
        figure("to load", milliseconds(loadMs)),
      ),
      field("Signature", signatures),
      sides,
    );
    const choose = (): void => {
      this.signature = signatures.value;
      const { inputs, outputs } = model.signatures[this.signature];
      const rows = (arrow: string, infos: tfn.Signature["inputs"]): HTMLElement[] =>
        Object.entries(infos).map(([key, info]) =>
          box(
            "port",
            hint(arrow),
            h("div", {}, tensorTitle(key, info), ...notesOn(info).map((note) => hint(note))),
          ),
        );
      fill(sides, ...rows("in", inputs), ...rows("out", outputs));
      const events = { onEdit: () => this.markStale(true), onChange: () => this.run() };
      if (this.editors.length === 0)
        this.editors = Object.entries(inputs).map(
          ([key, info]) => new InputEditor(key, info, this.sample.text, events),
        );
      fill(this.inputs, ...this.editors.map(({ element }) => element));
      this.inputCard.hidden = false;
      void this.run();
    };
    signatures.onchange = () => {
      this.stop();
      this.editors = [];
      choose();
    };
    choose();
  }

  private async run(): Promise<void> {
    const { model, editors } = this;
    if (!model) return;
    const signal = this.newTask();
    this.setBusy(true);
    try {
      await this.runOnce(model, signal, true);
      this.outputs.ariaBusy = this.timing.ariaBusy = "false";
      while (editors.some(({ isLive }) => isLive)) await this.runOnce(model, signal, false);
    } catch (error) {
      if (signal !== this.task.signal) return;
      // A camera's last outputs stay.
      if (signal.aborted && this.outputs.ariaBusy === "false") return;
      fill(this.outputs, signal.aborted ? hint("Stopped.") : problem(error));
      fill(this.timing, hint("The model did not finish a run."));
    } finally {
      if (signal === this.task.signal) this.setBusy(false);
    }
  }

  private async runOnce(model: tfn.Model, signal: AbortSignal, isTimed: boolean): Promise<void> {
    const { signature, editors } = this;
    const inputs = new Map<string, tfn.Tensor | undefined>();
    try {
      for (const editor of editors) {
        signal.throwIfAborted();
        inputs.set(editor.name, await editor.read());
      }
      const call = (): Promise<tfn.RunResults> =>
        fetched(model.run(Object.fromEntries(inputs), { signature, signal }));
      const startMs = performance.now();
      using results = await call();
      const firstMs = performance.now() - startMs;
      const outputs = await outputViews(results, model.signatures[signature].outputs);
      signal.throwIfAborted();
      fill(this.outputs, ...outputs);
      if (!isTimed) return;
      const views = await timingViews(async () => tfn.dispose(await call()), firstMs);
      signal.throwIfAborted();
      fill(this.timing, ...views);
    } finally {
      tfn.dispose(inputs);
    }
  }

  private markStale(isStale: boolean): void {
    this.outputs.classList.toggle("stale", isStale);
    fill(this.staleNote, isStale && "Out of date: the inputs have changed. Press Run.");
  }

  /** The newest load or run is the only one. */
  private newTask(): AbortSignal {
    this.task.abort();
    this.task = new AbortController();
    this.setBusy(false);
    this.markStale(false);
    return this.task.signal;
  }

  private setBusy(isBusy: boolean): void {
    if (!isBusy && document.activeElement === this.stopButton) this.runButton.focus();
    this.stopButton.hidden = !isBusy;
    this.outputs.ariaBusy = `${isBusy}`;
    this.timing.ariaBusy = `${isBusy}`;
  }
}
