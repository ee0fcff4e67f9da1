import * as tfn from "tfn";
import { box, Choice, fill, h, problem } from "./dom.ts";
import { RunTab } from "./run/tab.ts";
import { TrainTab } from "./train/tab.ts";

const RUN = "Run a model";
const TRAIN = "Train a network";

function start({ threads, simd }: tfn.BackendInfo): void {
  const run = new RunTab();
  const train = new TrainTab((sample) => {
    tabs.choose(RUN);
    run.open(sample);
  });
  const tabs = new Choice([RUN, TRAIN], (name) => {
    run.element.hidden = name !== RUN;
    train.element.hidden = name !== TRAIN;
    // Its steps would be counted in the other tab's profile.
    if (name === RUN) train.pause();
  });
  const backend = `WebAssembly · ${simd === "relaxed" ? "relaxed " : ""}SIMD · ${threads} ${threads === 1 ? "thread" : "threads"}`;
  const title = h("h1", {}, "tfn ", h("span", {}, "playground"));
  const header = h("header", {}, title, tabs.element, box("hint", backend));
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
