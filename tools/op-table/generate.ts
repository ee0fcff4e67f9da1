/** Writes docs/ops.md from what the backends claim and the conformance cases exercise. */
import { writeFileSync } from "node:fs";
import { claimsOf } from "../../test/conformance/claims.ts";
import { loadFamilies, startBackends } from "../../test/conformance/suite.ts";
import { OP_TABLE_FILE, opTable } from "./table.ts";

const { native, wasm } = await startBackends();
const cases = (await loadFamilies()).flatMap((family) => family.cases);
writeFileSync(OP_TABLE_FILE, opTable(claimsOf(cases, wasm), native));
