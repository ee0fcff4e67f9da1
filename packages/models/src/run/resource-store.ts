import { dispose, type Tensor, tidy } from "@tfn/core";
import { applyOp, type Backend, fromHost, invalid, withBackend } from "@tfn/core/internal";
import { type Resource, resourceNameOf } from "./resources.ts";

/**
 * A model's resources. A variable stays a plain tensor until some op needs a handle to it, so the
 * weights are not copied to the backend.
 */
export class ResourceStore implements Disposable {
  private readonly values = new Map<string, Tensor>();
  private readonly handles = new Map<string, Tensor>();
  private readonly backend: Backend;

  constructor(backend: Backend) {
    this.backend = backend;
  }

  /** Borrowed. */
  handleOf(resource: Resource): Tensor {
    const { node } = resource;
    const name = resourceNameOf(node) as string;
    if (!this.handles.has(name)) {
      // A name would share it with every other model that chose the same one.
      const attrs = { ...node.attrs, shared_name: "" };
      this.handles.set(
        name,
        tidy(() => this.run(node.op, resource.args.map(fromHost), attrs)[0]),
      );
      using value = this.values.get(name);
      this.values.delete(name);
      if (value) this.assign(resource, value);
    }
    return this.handles.get(name) as Tensor;
  }

  assign(resource: Resource, value: Tensor): void {
    const { node } = resource;
    const name = resourceNameOf(node) as string;
    if (value.dtype !== node.attrs.dtype)
      invalid(`${node.attrs.dtype} variable ${name} is assigned ${value.dtype}.`);
    if (this.handles.has(name)) this.run("AssignVariableOp", [this.handleOf(resource), value]);
    else {
      this.values.get(name)?.dispose();
      this.values.set(name, value.share());
    }
  }

  /** Undefined if the variable has never been touched. */
  read(resource: Resource): Tensor | undefined {
    const { node } = resource;
    const name = resourceNameOf(node) as string;
    if (!this.handles.has(name)) return this.values.get(name)?.share();
    return this.run("ReadVariableOp", [this.handleOf(resource)], { dtype: node.attrs.dtype })[0];
  }

  run(...call: Parameters<typeof applyOp>): Tensor[] {
    return withBackend(this.backend, () => applyOp(...call));
  }

  [Symbol.dispose](): void {
    dispose([this.values, this.handles]);
  }
}
