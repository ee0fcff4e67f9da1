import { writeModules } from "../../tools/bundle/modules.ts";
import { bundle } from "../../tools/bundle/tsup.ts";

export default bundle(["src/index.ts", "src/internal.ts", "src/codecs.ts"], {
  onSuccess: () => writeModules(["src/**/*.ts"]),
});
