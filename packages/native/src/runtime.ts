import type { Tensor } from "@tfn/core";
import { type Backend, encodeMessage, GRAPH, type Spec } from "@tfn/core/internal";
import { attrValue, type TypedAttr } from "@tfn/models/internal";
import type { Addon, Descriptions } from "./addon.ts";
import { FunctionLibrary } from "./function-library.ts";
import { PlacedTensors } from "./placed-tensors.ts";
import { HOST, type Place } from "./places.ts";
import { translate } from "./status.ts";
import { TensorBridge } from "./tensor-bridge.ts";

/** What eager ops, compiled graphs and sessions share: the addon, and the ways into it. */
export class Runtime {
  readonly addon: Addon;
  readonly place: Place;
  readonly tensors: TensorBridge;
  readonly functions: FunctionLibrary;
  private readonly exchange: Float64Array;
  /** Left to itself, TensorFlow puts an op on a GPU if it has one, and else on the first CPU. */
  private readonly pinnedTo: string | undefined;

  constructor(addon: Addon, backend: Backend, place: Place) {
    const isHost = place.name === HOST;
    this.addon = addon;
    this.place = place;
    this.pinnedTo = isHost && !addon.isUsingGpuDevice() ? undefined : place.tensorflowName;
    this.exchange = addon.exchange;
    this.tensors = isHost
      ? new TensorBridge(addon, backend)
      : new PlacedTensors(addon, backend, place);
    this.functions = new FunctionLibrary(addon);
  }

  /** The functions that `attrs` names must have been retained. */
  prepareOp(
    name: string,
    attrs: readonly TypedAttr[],
    numInputs: number,
    numOutputs: number,
  ): number {
    const names = attrs.map((attr) => attr.name);
    const values = attrs.map((attr) =>
      encodeMessage(GRAPH, "AttrValue", attrValue(attr, this.functions.nameOf)),
    );
    return this.addon.prepareOp(name, names, values, numInputs, numOutputs, this.pinnedTo);
  }

  /** The hot path of every eager op. `specs` is as for `TensorBridge.adopt`. */
  execute(op: number, inputs: readonly Tensor[], numOutputs: number, specs: Spec[]): Tensor[] {
    const { addon, exchange, tensors } = this;
    let overflow: Descriptions | undefined;
    try {
      if (inputs.length > exchange.length) {
        overflow = tensors.withIds(inputs, (ids) => addon.executeOp(op, ids));
      } else {
        for (let index = 0; index < inputs.length; index++)
          exchange[index] = tensors.lend(inputs[index]);
        overflow = addon.executeOp(op);
      }
    } catch (error) {
      throw translate(error);
    } finally {
      tensors.endLoans();
    }
    return tensors.adopt(overflow ?? exchange, numOutputs, specs);
  }
}
