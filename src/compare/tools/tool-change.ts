import type { Place } from "../../tools/model.js";
import type { Direction, Topic } from "../change.js";

/** A change to a tool or an open place, before its place is turned into a file and a line. */
export interface ToolChange extends Topic {
  readonly direction: Direction;
  readonly message: string;
  readonly place: Place;
  /** The place is on the old side. */
  readonly isGone?: boolean;
}
