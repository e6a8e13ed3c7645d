import { reasonOf } from "../../base/text/phrases.js";
import { say } from "./output.js";

/**
 * Runs work that imports the user's code. That code can then neither print among the results, nor end
 * the process as if all had passed, nor keep it alive with a server or a timer of its own.
 */
export async function hostingUserCode<Result>(work: () => Promise<Result>): Promise<Result> {
  const write = process.stdout.write.bind(process.stdout);
  const endedEarly = () => {
    say("the module ended the process before the checks were done");
    process.exitCode = 2;
  };
  const crashed = (error: unknown) => {
    say(`the module threw: ${reasonOf(error)}`);
    process.exit();
  };
  process.stdout.write = process.stderr.write.bind(process.stderr);
  process.on("exit", endedEarly).on("uncaughtException", crashed);
  try {
    return await work();
  } finally {
    process.off("exit", endedEarly).off("uncaughtException", crashed);
    process.stdout.write = write;
    // By the next turn the command has printed and set its status. An empty write waits for the output.
    setImmediate(() => write("", () => process.exit()));
  }
}
