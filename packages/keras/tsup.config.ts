import { library } from "../../tools/bundle/library.ts";

export default library({
  entries: ["src/index.ts", "src/internal.ts"],
  trunk: ["@tfn/core/trunk", "load", "fit/host"],
});
