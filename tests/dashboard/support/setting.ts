/** One of the variables that tests/dashboard/run sets. */
export function setting(name: "CHROMIUM" | "DROVER_PROGRAM" | "SCRATCH"): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: start this test with tests/dashboard/run`);
  return value;
}

/** Only a test that is going to fail waits this long. */
export const patienceMs = 60_000;

/** For what gives no event to wait on. */
export async function eventually(what: string, holds: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + patienceMs;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`this never held: ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}
