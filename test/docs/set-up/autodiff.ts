import * as tfn from "tfn";

export const batches = [[tfn.ones([3, 2]), tfn.ones([3])]];
