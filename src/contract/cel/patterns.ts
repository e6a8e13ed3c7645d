// The patterns of `matches`. CEL specifies RE2, which takes linear time.
import { RE2JS } from "re2js";

export interface Pattern {
  /** Whether only JavaScript accepts it, whose engine can take exponential time. */
  readonly backtracks: boolean;
  readonly test: (text: string) => boolean;
}

/** Gives nothing for what is a pattern to neither engine. */
export function compilePattern(source: string): Pattern | undefined {
  try {
    const linear = RE2JS.compile(source);
    return { backtracks: false, test: (text) => linear.test(text) };
  } catch {
    return compileForJavaScript(source);
  }
}

function compileForJavaScript(source: string): Pattern | undefined {
  try {
    const expression = new RegExp(source);
    return { backtracks: true, test: (text) => expression.test(text) };
  } catch {
    return undefined;
  }
}
