import { copyFileSync } from "node:fs";

export { readFile, writeFile } from "node:fs/promises";

copyFileSync("test/fixtures/images/subsampled.jpg", "cat.jpg");
