import { library } from "../../tools/bundle/library.ts";

export default library({
  entries: ["src/index.ts"],
  lazyEntries: ["src/internal.ts"],
  trunk: ["@tfn/core/trunk"],
});
