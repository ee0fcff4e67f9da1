import { opTable } from "@tfn/core/internal";
import type { Lowering } from "../lowering.ts";

export const LOWERINGS: ReadonlyMap<string, Lowering> = opTable<Lowering>();
