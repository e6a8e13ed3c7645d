const QUIET_MS = 400;
const REDRAW_MS = 100;
const ERASE_LINE = "\r\x1b[K";

/** Counts on stderr, but only for a person who is kept waiting at a terminal. */
export function progressBar(total: number) {
  let due = Date.now() + QUIET_MS;
  let drawn = false;
  return {
    show: (done: number) => {
      if (Date.now() < due || !process.stderr.isTTY) return;
      process.stderr.write(`${ERASE_LINE}checking ${done} of ${total} files`);
      [due, drawn] = [Date.now() + REDRAW_MS, true];
    },
    clear: () => {
      if (drawn) process.stderr.write(ERASE_LINE);
    },
  };
}
