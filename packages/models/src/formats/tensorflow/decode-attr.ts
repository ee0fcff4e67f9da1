/** Reads TensorFlow's AttrValue messages. */
import {
  type AttrDef,
  type AttrItem,
  type AttrValue,
  decodeDType,
  decodeShape,
  decodeText,
  type Graph,
  type Message,
  TensorDecoder,
} from "@tfn/core/internal";

/** An AttrValue names its fields as its ListValue does, so it reads as a list of one item or none. */
export const asList = (value: Message<"AttrValue">): Message<"ListValue"> =>
  value as unknown as Message<"ListValue">;

/** Decodes the attributes of one file. */
export class AttrDecoder {
  private readonly functionNamed: (name: string) => Graph;
  private readonly tensors = new TensorDecoder();

  constructor(functionNamed: (name: string) => Graph) {
    this.functionNamed = functionNamed;
  }

  /** Undefined if the message holds no value of the attribute's kind. */
  decode(
    message: Message<"AttrValue">,
    attr: Pick<AttrDef, "kind" | "list">,
  ): AttrValue | undefined {
    return attr.list
      ? this.items(message.message("list"), attr)
      : this.items(asList(message), attr).at(-1);
  }

  private items(from: Message<"ListValue">, { kind }: Pick<AttrDef, "kind">): AttrItem[] {
    switch (kind) {
      case "string":
        return from.bytesList("s").map((bytes) => {
          const text = decodeText(bytes);
          return /\uFFFD/.test(text) ? bytes : text;
        });
      case "int":
        return from.numbers("i");
      case "float":
        return from.numbers("f");
      case "bool":
        return from.numbers("b").map(Boolean);
      case "type":
        return from.numbers("type").map(decodeDType);
      case "shape":
        return from.messages("shape").map(decodeShape);
      case "tensor":
        return from.messages("tensor").map((tensor) => this.tensors.decode(tensor));
      case "func":
        return from.messages("func").map((func) => this.functionNamed(func.string("name")));
    }
  }
}
