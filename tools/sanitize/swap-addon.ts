// Makes this process load the sanitized addon in place of the built one.
const { dlopen } = process;
process.dlopen = (module, path) =>
  dlopen(module, path.endsWith("tfn.node") ? (process.env.TFN_SANITIZED_ADDON as string) : path);
