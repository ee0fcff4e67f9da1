import { type Case, type Generator, ints } from "../case.ts";
import { call, indexType, of, refused, smallShape } from "./movement/inputs.ts";

const BAND = ints([-1, 2]);

export const cases: Case[] = [
  call("Diag", [of(2, 3)]),
  call("DiagPart", [of(2, 3, 2, 3)]),
  refused("DiagPart", [of(2, 3)]),
  call("MatrixDiag", [of(2, 3)]),
  call("MatrixDiagPart", [of(2, 3, 4)]),
  call("MatrixSetDiag", [of(2, 4, 3), of(2, 3)]),
  refused("MatrixSetDiag", [of(4, 3), of(4)]),
  ...["V2", "V3"].flatMap((version) => [
    call(`MatrixDiag${version}`, [of(2, 4, 3), BAND, ints(-1), ints(4), of()]),
    call(`MatrixDiagPart${version}`, [of(2, 3, 4), BAND, of()]),
    call(`MatrixSetDiag${version}`, [of(2, 3, 4), of(2, 4, 3), BAND]),
  ]),
  refused("MatrixDiagV3", [of(3), ints(0), ints(2), ints(3), of()]),
  refused("MatrixDiagPartV3", [of(3, 3), ints(3), of()]),
  call("MatrixBandPart", [of(2, 5, 4), ints(1, "int64"), ints(-1, "int64")]),
  refused("MatrixBandPart", [of(2, 2), ints(3), ints(0)]),
];

export const generators: Generator[] = [
  (draw) => {
    const half = smallShape(draw, 1, 3);
    return draw.bool() ? call("Diag", [of(...half)]) : call("DiagPart", [of(...half, ...half)]);
  },
  (draw) => call(draw.pick(["MatrixDiag", "MatrixDiagPart"]), [of(...draw.shape(2, 4))]),
  (draw) => {
    const [batch, rows, columns] = [smallShape(draw, 0, 2), draw.size(9), draw.size(9)];
    const low = rows * columns === 0 ? 0 : draw.int(1 - rows, columns - 1);
    const high = rows * columns === 0 ? 0 : draw.int(low, columns - 1);
    const length = Math.min(rows + Math.min(high, 0), columns - Math.max(low, 0));
    const packed = of(...batch, ...(low < high ? [high - low + 1] : []), length);
    const [x, k] = [of(...batch, rows, columns), ints([low, high])];
    const attrs = { align: draw.pick(["LEFT_LEFT", "LEFT_RIGHT", "RIGHT_LEFT", "RIGHT_RIGHT"]) };
    const sizes = [rows, columns].map((size) => ints(draw.bool() ? size : -1));
    return draw.pick([
      call("MatrixDiagV3", [packed, k, ...sizes, of()], attrs),
      call("MatrixDiagPartV3", [x, k, of()], attrs),
      call("MatrixSetDiagV3", [x, packed, k], attrs),
    ]);
  },
  (draw) => {
    const shape = draw.shape(2, 5);
    const dtype = indexType(draw);
    const reaches = shape.slice(-2).map((size) => ints(draw.int(-2, size), dtype));
    return call("MatrixBandPart", [of(...shape), ...reaches]);
  },
];
