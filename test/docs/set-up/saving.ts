import { classifier } from "./shared.ts";

export { x, y } from "./shared.ts";
export const model = classifier();
export const epoch = 0;
