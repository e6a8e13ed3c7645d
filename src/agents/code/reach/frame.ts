/** The state of one function that is being followed, and what it needs of the whole pass. */
import type { ImportNode, Node } from "../ir.js";
import type { Origin, SourceFile } from "../evaluate/values.js";
import type { Abstract, Arguments, Callable, Constructor, Step } from "./atoms.js";
import type { Facts } from "./facts.js";
import type { Journal, Scope } from "./scope.js";
import type { Summary } from "./summaries.js";

export interface Program {
  readonly isExhausted: boolean;
  load(node: ImportNode, source: SourceFile): Abstract;
  /** What a call of one of the repository's functions does. */
  call(callee: Callable, given: Arguments, step: Step, journal: Journal): Summary;
  /** What an instance's other methods assign to a field that it lacks. */
  assignedToField(made: Constructor, name: string): Abstract;
  /** The classes that a file defines or imports, and those of their fields. */
  classesIn(source: SourceFile, scope: Scope): readonly Constructor[];
}

/** How the code that was just followed has ended. */
export interface Ending {
  /** It has returned, thrown, or gone on to the next turn of a loop. */
  hasJumped: boolean;
  hasThrown: boolean;
  /** It has done so in a branch that is surely taken, so what follows is never run. */
  isDead: boolean;
  /** The inputs that have passed a check on some way here. */
  checked: Abstract;
}

export interface Frame {
  readonly program: Program;
  readonly source: SourceFile;
  /** The function's name. */
  readonly name: string;
  readonly scope: Scope;
  readonly journal: Journal;
  readonly facts: Facts;
  readonly returned: Abstract[];
  /** What had been checked at each return. */
  readonly checkedOnReturn: Abstract[];
  /** What is checked only in the branch that is being followed. */
  readonly checkedHere: Abstract;
  readonly assigned: Map<string, Abstract>;
  readonly ending: Ending;
  /** For a function that finds the model's call by itself, and picks a branch by its name. */
  readonly dispatch?: Dispatch;
}

export interface Dispatch {
  /** What a member of the model's call is, by its name. */
  readonly partOfCall: (name: string) => Abstract | undefined;
  /** What is done in the tool's own branch. */
  readonly facts: Facts;
}

/** The interpreter, which imports the files that take this. */
export interface Interpreter {
  evaluate(frame: Frame, node: Node): Abstract;
  bind(frame: Frame, target: Node, value: Abstract, kind: "block"): void;
  /** Gives a variable, or a member of one, a changed copy of its value. */
  update(frame: Frame, node: Node, value: Abstract): void;
}

export const originOf = ({ source }: Frame, span: Node): Origin => ({ source, span });

export const checkedIn = ({ ending, checkedHere }: Frame): Abstract => [...ending.checked, ...checkedHere];
