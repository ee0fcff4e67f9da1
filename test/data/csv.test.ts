import { gzipSync } from "node:zlib";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { failure } from "../api/backends.ts";
import { bytesOf, read, upTo } from "./support.ts";

const csv = (text, options?) =>
  read(tfn.data.csv(typeof text === "string" ? bytesOf(text) : text, options));
const CLEAN = 'town,size,code\n"Köln, West",1234.5,007\nBonn,,010\nUlm,-0.25,011\n';
const ROWS = [
  { town: "Köln, West", size: 1234.5, code: "007" },
  { town: "Bonn", size: Number.NaN, code: "010" },
  { town: "Ulm", size: -0.25, code: "011" },
];
const GERMAN = "town;size;code\nKöln, West;1.234,5;007\nBonn;;010\nUlm;-0,25;011\n";

test.each(
  Object.entries({
    clean: CLEAN,
    "semicolons and decimal commas": GERMAN,
    tabs: GERMAN.replaceAll(";", "\t"),
    "a BOM and CRLF": `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`,
    "CR, and no last ending": CLEAN.trim().replaceAll("\n", "\r"),
    "blank rows": CLEAN.replaceAll("\n", "\n\n,,\n"),
    "a title": `Towns, by size\n\n${CLEAN}`,
    "a title in a sheet": `Towns;;\n;;\n${GERMAN}`,
    "sep=": `sep=;\n${GERMAN}`,
    "an empty last column": CLEAN.replaceAll("\n", ",\n"),
    "an index with no name": CLEAN.replace(/^(?=.)/gm, (_, at) => (at ? `${at},` : ",")),
    "spaces, NA and a typeset minus": CLEAN.replace(",,", ", NA ,").replace("-0", " −0"),
    "a row of totals": `${CLEAN}Total,1234.25,\n`,
    "dashes for units": CLEAN.replace("\n", "\n,-,\n"),
    "two files joined": CLEAN.replace("Ulm", "town,size,code\nUlm"),
    gzip: gzipSync(CLEAN),
    "a Blob": new Blob([CLEAN]),
    "several files": [
      bytesOf(CLEAN.replace(/Ulm.*/, "")),
      bytesOf("code;town;size\n011;Ulm;-0,25"),
    ],
  }),
)("%s", async (_, text) => expect(await csv(text)).toEqual(ROWS));

test.each([
  [
    "a word among numbers",
    CLEAN.replace("-0.25", "big"),
    /line 4, column 2 \("size"\): "big" is not a number/,
  ],
  ["a short row", `${CLEAN}Total\n`, /line 5, column 2: the row has 1 cells/],
  ["a long row", CLEAN.replace("Bonn", "Bonn,Ost"), /line 3, column 4.*quotes/],
  ["a number in doubt", "a;b\n1;1.234\n", /line 2, column 2.*decimal/],
  ["an open quote", CLEAN.replace("Ulm", '"Ulm'), /line 4: a quote/],
  ["Latin-1", Buffer.from(CLEAN, "latin1"), /line 2, column 1.*encoding/],
  ["UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le"), /line 1.*encoding/],
  ["no header", "1,2\n3,4\n", /line 1.*header/],
  ["one name twice", "a,a\nx,y\n", /line 1, column 2.*"a"/],
  ["nothing", "\n", /empty/],
])("%s is refused", (_, text, message) =>
  expect(csv(text)).rejects.toEqual(failure("INVALID_FILE", message)),
);

test("a row that is only called Total is data", async () => {
  expect(await csv("brand,price\nAral,2\nShell,3\nTotal,4\n")).toHaveLength(3);
});

test("options settle what a file leaves open", async () => {
  expect(await csv("1;1.234\n", { header: ["a", "b"], decimal: ",", label: "a" })).toEqual([
    { x: { b: 1234 }, y: 1 },
  ]);
  expect(await csv(Buffer.from(CLEAN, "latin1"), { encoding: "windows-1252" })).toEqual(ROWS);
  expect((await csv(CLEAN, { columns: { code: "number" } }))[0]).toEqual({ code: 7 });
  await expect(csv(CLEAN, { label: "sise" })).rejects.toThrow(/Did you mean "size"/);
});

test("rows and lines are counted across the pieces of a large file", async () => {
  const text = `id,note\r\n${upTo(30_000)
    .map((id) => `${id},"é\r\n""${id}"""\r\n`)
    .join("")}`;
  expect(await csv(text)).toEqual(upTo(30_000).map((id) => ({ id, note: `é\n"${id}"` })));
  await expect(csv(`${text}x,y`)).rejects.toThrow(/line 60002, column 1/);
});
