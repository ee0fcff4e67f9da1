/** Which op and dtype pairs WASM claims, and which of them the cases exercise. */

import type { DType } from "@tfn/core";
import * as tfn from "@tfn/core";
import {
  type AttrDef,
  type Attrs,
  activeInterceptor,
  applyOp,
  type Backend,
  bindAttrs,
  fromHost,
  type Interceptor,
  type OpDef,
  opDefOf,
  withBackend,
  withInterceptor,
} from "@tfn/core/internal";
import { type AnyCase, isProgram, type ProgramCase, type Tolerance } from "./case.ts";
import { boundAttrsOf, dtypesOf, nativeTypesOf, variantOf } from "./variant.ts";

export interface Claim {
  /** The values of the op's main type attribute that WASM accepts. Empty if it has none. */
  readonly claimed: readonly DType[];
  readonly exercised: ReadonlySet<DType>;
  readonly tolerances: ReadonlySet<Tolerance>;
}

/** The type attribute of the op's data, and not of its indices: the one with the most dtypes. */
export function mainTypeAttr({ attrs }: OpDef): AttrDef | undefined {
  const isAside = attrs.some(({ name }) => name === "T") ? /^(Tidx|Treal)$/ : /^Tidx$/;
  const types = attrs.filter(
    ({ name, kind, list }) => kind === "type" && !list && !isAside.test(name),
  );
  return types.toSorted((a, b) => nativeTypesOf(b).length - nativeTypesOf(a).length)[0];
}

/** The ops that a program calls itself, with their attributes. */
function callsOf(testCase: ProgramCase, dtype: DType, wasm: Backend): [string, Attrs][] {
  const calls: [string, Attrs][] = [];
  const outer = activeInterceptor();
  const recorder: Interceptor = {
    apply(op, inputs, attrs) {
      calls.push([
        op,
        bindAttrs(
          opDefOf(op),
          inputs.map((input) => input.dtype),
          attrs,
        ),
      ]);
      return withInterceptor(outer, () => applyOp(op, inputs, attrs));
    },
  };
  const run = () => void testCase.program(tfn, ...variantOf(testCase, dtype).inputs.map(fromHost));
  withBackend(wasm, () => tfn.tidy(() => withInterceptor(recorder, run)));
  return calls;
}

/** An op's other attributes can decide whether it is supported, so those of its cases are used. */
export function claimsOf(cases: readonly AnyCase[], wasm: Backend): Map<string, Claim> {
  const uses = new Map<string, { attrs: Attrs[]; tolerances: Set<Tolerance> }>();
  for (const testCase of cases.filter(({ error }) => !error)) {
    for (const dtype of dtypesOf(testCase, wasm)) {
      const calls = isProgram(testCase)
        ? callsOf(testCase, dtype, wasm)
        : [[testCase.op, boundAttrsOf(testCase, dtype)] as const];
      for (const [op, attrs] of calls) {
        if (!attrs || !wasm.supports(op, attrs)) continue;
        const use = uses.get(op) ?? { attrs: [], tolerances: new Set() };
        uses.set(op, use);
        use.attrs.push(attrs);
        if (!isProgram(testCase) || testCase.name.startsWith(op))
          use.tolerances.add(testCase.tolerance ?? "exact");
      }
    }
  }
  const claims = new Map<string, Claim>();
  for (const [op, { attrs, tolerances }] of uses) {
    const main = mainTypeAttr(opDefOf(op));
    const exercised = new Set(main ? attrs.map((each) => each[main.name] as DType) : []);
    const isClaimed = (dtype: DType) =>
      attrs.some((each) => wasm.supports(op, { ...each, [main!.name]: dtype }));
    claims.set(op, {
      claimed: main ? nativeTypesOf(main).filter(isClaimed) : [],
      exercised,
      tolerances,
    });
  }
  return claims;
}
