/** Building elements. A string child is always text, so a name from a model is never markup. */
import { milliseconds } from "../../packages/tfn/src/cli/bench-report.ts";
import { plainMessage } from "./messages.ts";

export { milliseconds };

export type Child = Node | string | false | undefined;

const present = (children: readonly Child[]): (Node | string)[] =>
  children.filter((child) => child !== false && child !== undefined);

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

export const box = (className: string, ...children: Child[]): HTMLDivElement =>
  h("div", { className }, ...children);

export const fill = (parent: Element, ...children: Child[]): void =>
  parent.replaceChildren(...present(children));

export const card = (title: string, ...children: Child[]): HTMLElement =>
  h("section", { className: "card", ariaLabel: title }, h("h2", {}, title), ...children);

export const hint = (...children: Child[]): HTMLElement =>
  h("p", { className: "hint" }, ...children);

export const button = (label: string, onclick: () => unknown, className = ""): HTMLButtonElement =>
  h("button", { type: "button", className, onclick }, label);

export const field = (label: string, control: HTMLElement): HTMLElement =>
  h("label", { className: "field" }, h("span", {}, label), control);

export function select(
  options: readonly (string | number)[],
  value = options[0],
): HTMLSelectElement {
  const items = options.map((item) => new Option(`${item}`, `${item}`, false, item === value));
  return h("select", {}, ...items);
}

/** A row of buttons of which one is pressed. */
export class Choice<Name extends string> {
  readonly element = box("choice");
  value: Name;
  private readonly names: readonly Name[];
  private readonly onChange: (name: Name) => void;

  constructor(names: readonly Name[], onChange: (name: Name) => void) {
    this.names = names;
    this.onChange = onChange;
    this.value = names[0];
    fill(this.element, ...names.map((name) => button(name, () => this.choose(name))));
    this.show(this.value);
  }

  choose(name: Name): void {
    this.show(name);
    this.onChange(name);
  }

  focus(): void {
    this.element.querySelector<HTMLElement>("[aria-pressed=true]")?.focus();
  }

  /** Presses a button without telling anybody. */
  show(name: Name): void {
    this.value = name;
    for (const [index, item] of [...this.element.children].entries())
      item.ariaPressed = `${this.names[index] === name}`;
  }
}

export function filePicker(
  label: string,
  options: Partial<Pick<HTMLInputElement, "accept" | "multiple" | "webkitdirectory">>,
  onPick: (files: File[]) => unknown,
): HTMLElement {
  const input = h("input", { type: "file", hidden: true, ariaLabel: label, ...options });
  input.onchange = () => {
    const files = [...(input.files ?? [])];
    // So that the same file can be picked again.
    input.value = "";
    if (files.length > 0) onPick(files);
  };
  return h(
    "span",
    {},
    button(label, () => input.click()),
    input,
  );
}

export function download(name: string, contents: BlobPart): void {
  const href = URL.createObjectURL(new Blob([contents]));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export const problem = (error: unknown): HTMLElement =>
  h("p", { className: "problem", role: "alert" }, plainMessage(error));

export const figure = (label: string, value: string): HTMLElement =>
  box("figure", h("strong", {}, value), h("span", {}, label));

export interface Bar {
  readonly label: string;
  readonly text: string;
  /** From 0 to 1. */
  readonly length: number;
  readonly className?: string;
}

export function barChart(bars: readonly Bar[]): HTMLElement {
  const rows = bars.map(({ label, text, length, className = "" }) => {
    const bar = box(`bar ${className}`);
    bar.style.width = `${100 * length}%`;
    return h("tr", {}, h("th", { title: label }, label), h("td", {}, bar), h("td", {}, text));
  });
  return h("table", { className: "bars" }, ...rows);
}
