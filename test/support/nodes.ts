const { npm_node_execpath, TFN_TEST_NODES } = process.env;

/** The toolchain's Node, the one that ran `npm test`, and any others named. */
export const NODES = [
  ...new Set([process.execPath, npm_node_execpath, ...(TFN_TEST_NODES?.split(":") ?? [])]),
].filter(Boolean);
