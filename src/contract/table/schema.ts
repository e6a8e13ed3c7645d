import { choice, closed, list, map, type Schema, text } from "../../base/schema/vocabulary.js";
import { ANSWERS, TABLE_KEY } from "../model.js";

const filled = (description: string): Schema => ({ ...text(description), minLength: 1 });

const row: Schema = {
  ...closed(
    map(
      "A declared action, `false` to refuse the tool, or an action with what each call must meet.",
      {
        action: filled("A declared permission or side effect."),
        allow_if: filled("A CEL expression over the call's arguments. Anything but a clean `true` denies."),
        measures: {
          ...map("What the constraints bind, by each constraint's `type`.", {}),
          additionalProperties: filled("A CEL expression over the call's arguments."),
        },
      },
      "action",
    ),
  ),
  type: ["string", "boolean", "object"],
  minLength: 1,
  if: { type: "boolean" },
  then: { const: false, errorMessage: "name the action that the tool performs; false refuses the tool" },
};

const test = closed(
  map(
    "One call, and what the contract must answer to it.",
    {
      tool: filled("The tool's exact name."),
      args: map("Its arguments.", {}),
      user: filled("The caller, which conditions read as `user()`."),
      expect: choice("The answer.", [...ANSWERS]),
    },
    "tool",
    "expect",
  ),
);

/** A contract's tool table, whatever the rest of the contract is. The table is ours, so it is closed. */
export const WITH_TABLE: Schema = {
  properties: {
    [TABLE_KEY]: closed(
      map("Binds each of the agent's real tools to a declared action.", {
        sources: list("The files, folders and globs that hold the tools, from this file's folder.", {
          type: "string",
          minLength: 1,
        }),
        tools: {
          ...map("By each tool's exact name, as the model sees it. Any other tool is denied.", {}),
          additionalProperties: row,
        },
        tests: list("Examples that the contract must satisfy.", test),
      }),
    ),
  },
};
