/**
 * Kernels that most models lack, but that a program may call at any moment. A page that only runs
 * models downloads them on demand. Each module of the API that leads to one supplies them all.
 */
import type { Implementations } from "../dispatch/implementation.ts";
import { crossKernels } from "./sparse/cross.ts";
import { exampleKernels } from "./sparse/example.ts";
import { raggedKernels } from "./sparse/ragged.ts";
import { sparseKernels } from "./sparse/sparse.ts";
import { applyKernels } from "./state/apply.ts";
import { supply } from "./supplied.ts";
import { encodingKernels } from "./text/encoding.ts";
import { regexKernels } from "./text/regex.ts";
import { unicodeKernels } from "./text/unicode.ts";

export const kernels: Implementations = {
  ...exampleKernels,
  ...crossKernels,
  ...raggedKernels,
  ...sparseKernels,
  ...regexKernels,
  ...unicodeKernels,
  ...encodingKernels,
  ...applyKernels,
};

export const supplyUncommon = (): void => supply(kernels);
