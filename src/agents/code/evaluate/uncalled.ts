/** Runs what nothing has called: route handlers, callbacks, exported factories and the methods of classes. */
import type { Span } from "../../../base/source/node.js";
import type { Run } from "./run.js";
import { atHand, type Class, type Closure, undecorated } from "./values.js";

/** A helper's caller may have a caller of its own, but seldom through more steps than this. */
const MAX_ROUNDS = 4;

/** The names that a function's text calls. */
function calledBy({ source, span }: Closure): string[] {
  return source.text.slice(span.start, span.end).match(/(?<![\w$])[\w$]+(?=[(<[])/g) ?? [];
}

/** Most functions have nothing to do with tools, and not even lowering them is worth the time. */
function isWorthRunning(code: Closure, run: Run): boolean {
  if (code.source.mentionsTools(code.span)) return true;
  const text = code.source.text.slice(code.span.start, code.span.end);
  if (text.includes("description") && /parameters|schema/i.test(text)) return true;
  return calledBy(code).some((name) => run.progress.fruitful.has(name) || isFrameworks(code, name, run));
}

function isFrameworks(code: Closure, name: string, run: Run): boolean {
  const value = code.lookup(name);
  return (
    /^[A-Z]\w*Agent$|^Agent$/.test(name) ||
    (value?.kind === "opaque" && value.path !== "" && run.host.isFramework(value.path))
  );
}

function visitClass(made: Class, run: Run): void {
  const self = made.instantiate(undefined, made);
  for (const [name, { value }] of made.members.fields) {
    const methods = name === "constructor" || name === "#fields" ? [] : atHand(value).flatMap(undecorated);
    for (const method of methods) if (method.kind === "function") run.unvisited.push({ ...method, self });
  }
}

export function visitUncalled(run: Run): void {
  const classes = new Set<Span>();
  for (let round = 0, known = -1; round < MAX_ROUNDS && known < run.progress.fruitful.size; round++) {
    known = run.progress.fruitful.size;
    const skipped: Closure[] = [];
    for (const next of run.unvisited) {
      if (next.kind === "class") {
        if (classes.size < classes.add(next.node).size) run.enter(next, () => visitClass(next, run));
        continue;
      }
      // The same function is met again with each closure that it is made in.
      if (
        run.called.has(next.node) ||
        run.abandoned.has(next.node) ||
        run.progress.isIdle(next.node, next.node)
      )
        continue;
      if (isWorthRunning(next, run)) run.enter(next, () => next.invoke(undefined, next.self, next));
      else skipped.push(next);
    }
    run.unvisited = skipped;
  }
}
