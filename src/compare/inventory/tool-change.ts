import { quote } from "../../base/text/escape.js";
import type { Place, Tool } from "../../agents/model.js";
import type { Direction, Topic } from "../change.js";

/** A change to a tool or an open place, before its place is turned into a file and a line. */
export interface ToolChange extends Topic {
  readonly direction: Direction;
  readonly message: string;
  readonly place: Place;
  /** The place is on the old side. */
  readonly isGone?: boolean;
}

export function changeIn(direction: Direction, tool: Tool, predicate: string): ToolChange {
  const message = `the tool ${quote(tool.name)} ${predicate}`;
  return { direction, kind: "tool", subject: tool.name, message, place: tool };
}
