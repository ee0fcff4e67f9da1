/** The first tab: open a model, feed it, and see its outputs and its time. */
import * as tfn from "tfn";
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
  private readonly runButton = button("Run", () => this.run(), "primary");
  private readonly stopButton = button("Stop", () => this.task.abort());
  private readonly inputCard = card(
    "Inputs",
    this.inputs,
    box("row", this.runButton, this.stopButton),
  );
  private model: tfn.Model | undefined;
  private signature = "";
  private editors: InputEditor[] = [];
  private task = new AbortController();

  constructor() {
    const pick = (files: File[]): Promise<void> =>
      this.open(
        fromFiles(new Map(files.map((file) => [file.webkitRelativePath || file.name, file]))),
      );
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
        card("Model", dropZone, box("row", hint("Or try"), ...samples), this.summary),
        this.inputCard,
      ),
      box("stack apart", card("Outputs", this.outputs), card("Time per op", this.timing)),
    );
    void this.open(SAMPLES[0]);
  }

  /** A picture goes to the first input that takes one. Anything else is a model. */
  async drop(transfer: DataTransfer): Promise<void> {
    try {
      const files = await droppedFiles(transfer);
      const [first] = files.values();
      if (files.size !== 1 || !first.type.startsWith("image/"))
        return await this.open(fromFiles(files));
      const editor = this.editors.find(({ takesImages }) => takesImages);
      if (!editor) throw new Error("That is an image, and no input here takes one.");
      editor.showPicture(first);
    } catch (error) {
      fill(this.outputs, problem(error));
    }
  }

  async open({ name, load, text }: Sample): Promise<void> {
    const signal = this.newTask();
    this.model?.dispose();
    this.model = undefined;
    this.editors = [];
    this.inputCard.hidden = true;
    fill(this.outputs, hint("Open a model to see its outputs."));
    fill(this.timing, hint("Open a model to see where its time goes."));
    const bar = h("progress");
    fill(this.summary, h("h3", {}, name), bar);
    try {
      const startMs = performance.now();
      const model = await load({
        signal,
        onProgress: ({ loadedBytes, totalBytes }) =>
          Object.assign(bar, { max: totalBytes || 1, value: loadedBytes }),
      });
      if (signal.aborted) return model.dispose();
      this.model = model;
      this.describe(name, model, performance.now() - startMs, text);
    } catch (error) {
      if (!signal.aborted) fill(this.summary, h("h3", {}, name), problem(error));
    }
  }

  private describe(name: string, model: tfn.Model, loadMs: number, text?: string): void {
    const names = Object.keys(model.signatures);
    const signatures = select(
      names,
      names.includes("serving_default") ? "serving_default" : names[0],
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
      this.editors = Object.entries(inputs).map(
        ([key, info]) => new InputEditor(key, info, text, () => this.run()),
      );
      fill(this.inputs, ...this.editors.map(({ element }) => element));
      this.inputCard.hidden = false;
      void this.run();
    };
    signatures.onchange = choose;
    choose();
  }

  private async run(): Promise<void> {
    const { model, signature, editors } = this;
    if (!model) return;
    const signal = this.newTask();
    const inputs = new Map<string, tfn.Tensor | undefined>();
    this.setBusy(true);
    try {
      for (const editor of editors) inputs.set(editor.name, await editor.read());
      const call = (): Promise<tfn.ModelOutputs> =>
        model.run(Object.fromEntries(inputs), { signature, signal });
      const startMs = performance.now();
      const results = await call();
      const firstMs = performance.now() - startMs;
      try {
        signal.throwIfAborted();
        fill(this.outputs, ...outputViews(results, model.signatures[signature].outputs));
      } finally {
        tfn.dispose(results);
      }
      const views = await timingViews(async () => tfn.dispose(await call()), firstMs);
      signal.throwIfAborted();
      fill(this.timing, ...views);
    } catch (error) {
      if (signal !== this.task.signal) return;
      fill(this.outputs, signal.aborted ? hint("Stopped.") : problem(error));
      fill(this.timing, hint("The model did not finish a run."));
    } finally {
      tfn.dispose(inputs);
      if (signal === this.task.signal) this.setBusy(false);
    }
  }

  /** The newest load or run is the only one. */
  private newTask(): AbortSignal {
    this.task.abort();
    this.task = new AbortController();
    this.setBusy(false);
    return this.task.signal;
  }

  private setBusy(isBusy: boolean): void {
    this.stopButton.hidden = !isBusy;
    this.outputs.ariaBusy = `${isBusy}`;
    this.timing.ariaBusy = `${isBusy}`;
  }
}
