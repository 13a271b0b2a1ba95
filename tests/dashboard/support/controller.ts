import { execFile } from "node:child_process";
import { cp, readFile, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { eventually, patienceMs, setting } from "./setting";

const run = promisify(execFile);

/** Holds the model's files, and those by which a test cues its charms. */
export const stage = setting("SCRATCH");

const sanitizerOptions = `log_path=${stage}/report`;
const env = {
  ...process.env,
  DROVER_HOME: join(stage, "home"),
  DROVER_MODEL: "default",
  ASAN_OPTIONS: sanitizerOptions,
  UBSAN_OPTIONS: sanitizerOptions,
};

/** Gives its standard output, and throws if it fails. */
export async function drover(...words: string[]): Promise<string> {
  const options = { env, cwd: stage, timeout: patienceMs };
  return (await run(setting("DROVER_PROGRAM"), words, options)).stdout.trim();
}

export async function setStage(): Promise<void> {
  await cp("model", stage, { recursive: true });
  for (const charm of ["db", "web"]) await writeFile(join(stage, charm, "stage"), stage);
  await run("mkfifo", [join(stage, "gate")]);
}

export async function crashController(): Promise<void> {
  const { pid } = JSON.parse(await drover("show-controller", "--format=json")) as { pid: number };
  process.kill(pid, "SIGKILL");
  await eventually("the controller has ended", async () => {
    return (await readdir(`/proc/${pid}/fd`).catch(() => [])).length === 0;
  });
}

/** What the sanitizers have found so far, in any of drover's processes. */
export async function sanitizerReports(): Promise<string[]> {
  const names = (await readdir(stage)).filter((name) => name.startsWith("report."));
  const reports = await Promise.all(names.map((name) => readFile(join(stage, name), "utf8")));
  return reports.filter((report) => /ERROR: \w+Sanitizer|runtime error:/.test(report));
}
