import { writeModules } from "../../tools/bundle/modules.ts";
import { bundle } from "../../tools/bundle/tsup.ts";
import { writeWebFolder } from "../../tools/bundle/web.ts";

export default bundle(["src/node.ts", "src/atomic.ts", "src/cli/main.ts"], {
  onSuccess: () => writeModules(["src/*.ts"]).then(writeWebFolder),
});
