/** The commands that concern a machine and no model. Each one's code loads when it is run. */
import { Argument, type Command, Option } from "commander";

export function addMachineCommands(program: Command): void {
  program
    .command("doctor")
    .description("report versions, backends, SIMD, threads and devices, and what a GPU lacks")
    .option("--json", "print JSON")
    .option("--gpu", "exit with status 1 unless there is a GPU")
    .action(async (flags) => (await import("./doctor.ts")).doctor(`${program.version()}`, flags));

  program
    .command("install")
    .description("install a CUDA build of libtensorflow, for this user")
    .addArgument(new Argument("<what>").choices(["cuda"]))
    .addOption(
      new Option("--from <source>", "by default conda-forge, if conda or mamba is on PATH").choices(
        ["conda-forge", "google"],
      ),
    )
    .option("--package <spec>", "another conda-forge package that has TensorFlow's C API")
    .option("--url <url>", "a mirror of Google's archive, or another version of it")
    .action(async (_what, flags) => (await import("./install-cuda.ts")).installCuda(flags));

  program
    .command("worker")
    .description("lend this machine's devices to the clients of a cluster")
    .option("--listen-on-all-interfaces", "accept that anyone who reaches the port can run code")
    .option("--port <number>", "0 takes any free port", Number, 2222)
    .option("--threads <count>", "how many threads work on an op", Number)
    .option("--device <name>", '"gpu" refuses to start without one')
    .option("--gpu-memory-limit <MiB>", "the most memory to take on each GPU", Number)
    .action(async (flags) => (await import("./worker.ts")).worker(flags));
}
