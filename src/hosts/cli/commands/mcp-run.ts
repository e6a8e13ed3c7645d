import { resolve } from "node:path";
import { quote } from "../../../base/text/escape.js";
import { openAuditFile } from "../../../enforce/audit/audit-file.js";
import { ContractEnforcer } from "../../../enforce/enforcer.js";
import { gatedTools } from "../../../gateway/gate/gated-tools.js";
import { runGateway } from "../../../gateway/gateway.js";
import { serverName } from "../../../gateway/server-name.js";
import { defineCommand, wholeNumber } from "../command.js";
import {
  asksForAudit,
  defaultAuditFile,
  readApprovers,
  requireSameContract,
  vetContract,
} from "../gateway-files.js";
import { pinOfSources, readPin } from "../gateway-pin.js";
import { takeNotifier } from "../notifier.js";
import { say } from "../output.js";
import { openState, stateFolder } from "../state.js";
import { stopSignal } from "../stop-signal.js";

/** The official client gives up on a call after 60 s. */
const DEFAULT_WAIT_SECONDS = 45;
const MAX_WAIT_SECONDS = 15 * 60;

export default defineCommand({
  usage: "mcp run --contract FILE [options] -- COMMAND...",
  operands: [1, Infinity],
  flags: {
    contract: { value: "FILE", help: "The contract, whose table says which tools may be used" },
    observe: { help: "Stop nothing, and log what would have been decided" },
    state: { value: "DIR", help: "Keep budgets and requests in this folder (default: state in ACLINT_HOME)" },
    redis: { value: "URL", help: "Keep them in Redis, to share them between machines" },
    audit: {
      value: "FILE",
      help: "Append each decision to this file (default: one in ACLINT_HOME, if a flag or level: audit needs it)",
    },
    "audit-args": { help: "Log each call's arguments too, so that aclint trace can decide it again" },
    pin: {
      value: "FILE",
      help: "Allow only tools that are defined as in this output of aclint mcp list (default: those in sources)",
    },
    "no-pin": { help: "Allow tools whose definitions have changed since they were saved" },
    label: { value: "NAME", help: "What requests and the audit file call the server (default: its program)" },
    approvers: { value: "FILE", help: "Take only approvals that are signed by the keys in this file" },
    wait: {
      value: "SECONDS",
      help: `How long a held call waits for aclint approvals (default: ${DEFAULT_WAIT_SECONDS})`,
    },
  },
  async run(flags, command): Promise<0> {
    for (const [name, value] of Object.entries(flags)) {
      // From an unset variable, an empty --pin or --approvers would turn a protection off.
      if (value === "") throw new Error(`--${name} must not be empty`);
    }
    if (!flags.contract) throw new Error("say which contract to enforce, with --contract FILE");
    const waitMs =
      1000 * wholeNumber("--wait", flags.wait ?? String(DEFAULT_WAIT_SECONDS), 0, MAX_WAIT_SECONDS);
    if (flags.pin && flags["no-pin"]) throw new Error("choose one of --pin and --no-pin");
    const { observe, "audit-args": auditArgs } = flags;
    const notify = takeNotifier(say);
    const report = observe ? (message: string) => log(`only observed: ${message}`) : log;
    const vetted = vetContract(flags.contract);
    let pin = flags.pin ? readPin([flags.pin], report) : undefined;
    if (!flags["no-pin"]) pin ??= await pinOfSources(vetted.contract, flags.contract, report);
    const approvers = flags.approvers && { approvers: readApprovers(flags.approvers) };
    const audit =
      flags.audit ?? (observe || auditArgs || asksForAudit(vetted) ? defaultAuditFile(vetted) : undefined);
    if (audit && !flags.audit) say(`the audit file is ${audit}`);
    const server = serverName(command, flags.label);
    // A Redis URL may hold a password.
    const where = flags.redis ? "--redis URL" : `--state ${shellWord(resolve(stateFolder(flags)))}`;

    const store = observe ? undefined : await openState(flags);
    try {
      const enforcer = await ContractEnforcer.load(flags.contract, {
        store,
        observe,
        auditArgs,
        server,
        ...approvers,
        // MCP shows no turns, so there are no invocations to count.
        cadence: false,
        // Nothing here reads the log in memory.
        auditSize: 1,
        onAudit: audit ? await openAuditFile(resolve(audit)) : undefined,
        onPending(request) {
          const show = `aclint approvals show ${request.id} ${where}`;
          // A client keeps stderr in its log, and does not show it to the model.
          say(`a call of ${quote(request.tool)} needs approval: ${show}`);
          return notify?.(request, show);
        },
      });
      requireSameContract(enforcer.hash, vetted.hash);
      const { tableError } = enforcer.toolCalls;
      if ([...gatedTools(enforcer.toolCalls).values()].some(({ needsUser }) => needsUser))
        report("the gateway names no user, so a call that needs user() is denied or held");
      if (tableError) report(`no tool can be used: ${tableError}`);

      const client = { input: process.stdin, output: process.stdout };
      await runGateway({ enforcer, command, client, pin, waitMs, log, report, signal: stopSignal() });
      return 0;
    } finally {
      await store?.close();
    }
  },
});

/** For a command that a person will paste. A shell expands `$` between double quotes. */
const shellWord = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Either side can cause a message, so a stderr that nobody reads must not fill our memory with them. */
function log(message: string): void {
  if (!process.stderr.writableNeedDrain) say(message);
}
