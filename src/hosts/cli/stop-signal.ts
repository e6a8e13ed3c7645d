/** Longer than a server is given to leave. Only output that nobody reads can hold the process up so long. */
const DEADLINE_MS = 3000;

/** Aborts when the process is told to end, so that it can take the server that it started with it. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.on(name, () => {
      controller.abort();
      setTimeout(() => process.exit(2), DEADLINE_MS).unref();
    });
  }
  return controller.signal;
}
