/** Parses and lowers a file once, with a parser that is loaded only if some file needs it. */
import { MAX_BYTES } from "../../base/source/faults.js";
import { type Script, UNREADABLE } from "./ir.js";
import { decode } from "./project.js";

export const isPython = (file: string) => /\.py$/i.test(file);

export type ScriptReader = (file: string, content: Buffer) => Script;

/** Both sides of a diff get the same buffer for a file that has not changed. */
const lowered = new WeakMap<Buffer, Script>();

export const forgetScript = (content: Buffer) => lowered.delete(content);

async function pythonLowering() {
  const [{ lowerPython }, { pythonParser }] = await Promise.all([
    import("./python/lower.js"),
    import("./python/parser.js"),
  ]);
  const parser = await pythonParser();
  return (text: string) => lowerPython(text, parser);
}

/** A reader for the languages of these files. An import never leads into the other language. */
export async function readerFor(files: readonly string[]): Promise<ScriptReader> {
  const python = files.some(isPython) ? await pythonLowering() : undefined;
  const javascript = files.every(isPython)
    ? undefined
    : (await import("./javascript/lower.js")).lowerJavaScript;
  return (file, content) => {
    const lower = isPython(file) ? python : javascript;
    if (!lower || content.length > MAX_BYTES) return UNREADABLE;
    const script = lowered.get(content) ?? lower(decode(content), file);
    lowered.set(content, script);
    return script;
  };
}
