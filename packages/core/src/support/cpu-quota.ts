/** How many cores Linux's control groups let a process keep busy. Node 20 does not look. */

const ROOT = "/sys/fs/cgroup";

type ReadFile = (path: string, encoding: "utf8") => string;

/** `cores`, or fewer under a quota. Threads that outrun a quota are all paused, the main one too. */
export function coresWithinQuota(cores: number, readFile: ReadFile): number {
  const read = (path: string): string => {
    try {
      return readFile(path, "utf8");
    } catch {
      return "";
    }
  };
  const quotaIn = (folder: string, isUnified: boolean): number => {
    const [quota, period] = isUnified
      ? read(`${folder}/cpu.max`).split(" ")
      : [read(`${folder}/cpu.cfs_quota_us`), read(`${folder}/cpu.cfs_period_us`)];
    return Number(quota) / Number(period);
  };

  const quotas: number[] = [];
  for (const [, controllers, path] of read("/proc/self/cgroup").matchAll(/^\d+:(.*?):(.*)$/gm)) {
    const isUnified = controllers === "";
    if (!isUnified && !controllers.split(",").includes("cpu")) continue;
    // Any group above this one may hold the quota, and a container may see its own as the root.
    let folder = isUnified ? ROOT : `${ROOT}/cpu`;
    for (const name of path.split("/")) {
      if (name) folder += `/${name}`;
      quotas.push(quotaIn(folder, isUnified));
    }
  }
  return Math.max(1, Math.floor(Math.min(cores, ...quotas.filter((quota) => quota > 0))));
}
