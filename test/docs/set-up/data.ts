import { writeFileSync } from "node:fs";

const rows = Array.from({ length: 50 }, (_, at) => [40 + at, 1 + (at % 4), 100 + 3 * at]);
writeFileSync("houses.csv", ["area,rooms,price", ...rows].join("\n"));
