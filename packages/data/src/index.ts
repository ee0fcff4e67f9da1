export * as data from "./namespace.ts";
