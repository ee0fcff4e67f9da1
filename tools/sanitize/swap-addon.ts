// Makes this process load another addon, such as a sanitized one, in place of the built one.
const { dlopen } = process;
process.dlopen = (module, path) =>
  dlopen(module, path.endsWith("tfn.node") ? (process.env.TFN_OTHER_ADDON as string) : path);
