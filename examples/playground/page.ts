import * as tfn from "tfn";
import { box, Choice, fill, h, problem, select } from "./dom.ts";
import { RunTab } from "./run/tab.ts";
import { TrainTab } from "./train/tab.ts";

const RUN = "Run a model";
const TRAIN = "Train a network";
const BACKENDS: Readonly<Record<string, "wasm" | "webgpu">> = {
  WebAssembly: "wasm",
  WebGPU: "webgpu",
};

function describe({ name, threads, simd, adapter, isSoftware }: tfn.BackendInfo): string {
  if (name === "webgpu") return `${adapter}${isSoftware ? " · in software" : ""}`;
  return `${simd === "relaxed" ? "relaxed " : ""}SIMD · ${threads} ${threads === 1 ? "thread" : "threads"}`;
}

function start(info: tfn.BackendInfo): void {
  const run = new RunTab();
  const train = new TrainTab((sample) => {
    tabs.choose(RUN);
    // The button that was pressed is hidden now.
    tabs.focus();
    run.open(sample);
  });
  const tabs = new Choice([RUN, TRAIN], (name) => {
    run.element.hidden = name !== RUN;
    train.element.hidden = name !== TRAIN;
    // Its steps would be counted in the other tab's profile.
    if (name === RUN) train.pause();
    else run.stop();
  });
  const backend = Object.assign(select(Object.keys(BACKENDS)), { ariaLabel: "Backend" });
  const details = box("hint", describe(info));
  backend.onchange = async () => {
    run.stop();
    try {
      await train.pause();
      fill(details, describe(await tfn.init({ backend: BACKENDS[backend.value] })));
      train.reset();
      await run.reopen();
    } catch (error) {
      backend.selectedIndex = Object.values(BACKENDS).indexOf(tfn.backend().name as "wasm");
      fill(details, problem(error));
    }
  };
  const title = h("h1", {}, "tfn ", h("span", {}, "playground"));
  const header = h("header", {}, title, tabs.element, box("row", backend, details));
  fill(document.body, header, h("main", {}, run.element, train.element));
  tabs.choose(RUN);

  document.ondragover = (event) => {
    event.preventDefault();
    document.body.classList.add("dragging");
  };
  document.ondragleave = () => document.body.classList.remove("dragging");
  document.ondrop = (event) => {
    document.body.classList.remove("dragging");
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    tabs.choose(RUN);
    run.drop(event.dataTransfer);
  };
}

tfn.init().then(start, (error) => fill(document.body, problem(error)));
