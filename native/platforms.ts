/** The platforms that have an addon. */

export interface Platform {
  readonly os: "linux" | "win32" | "darwin";
  readonly cpu: "x64" | "arm64";
  readonly libc?: "glibc" | "musl";
  /** Zig's name for it, with the oldest release that it runs on. */
  readonly target: string;
}

/** By the end of their packages' names. */
export const PLATFORMS: Readonly<Record<string, Platform>> = {
  "linux-x64": { os: "linux", cpu: "x64", libc: "glibc", target: "x86_64-linux-gnu.2.28" },
  "linux-arm64": { os: "linux", cpu: "arm64", libc: "glibc", target: "aarch64-linux-gnu.2.28" },
  "linux-x64-musl": { os: "linux", cpu: "x64", libc: "musl", target: "x86_64-linux-musl" },
  "linux-arm64-musl": { os: "linux", cpu: "arm64", libc: "musl", target: "aarch64-linux-musl" },
  "win32-x64": { os: "win32", cpu: "x64", target: "x86_64-windows-gnu" },
  "darwin-arm64": { os: "darwin", cpu: "arm64", target: "aarch64-macos.11.0" },
  "darwin-x64": { os: "darwin", cpu: "x64", target: "x86_64-macos.11.0" },
};
