import { allDeclarations } from "../../../contract/declarations.js";
import { signEnvelope } from "../../../signing/envelope.js";
import { hasIdentity } from "../../../beacon/identity-file.js";
import { readJson } from "../../../signing/json-reader.js";
import { CallEvaluator } from "../../../enforce/calls/call-evaluator.js";
import { type Enforceable, loadFile } from "../../../enforce/loading/loading.js";
import { named } from "../../../enforce/calls/decisions.js";
import { type ApprovalCommand, payloadOf } from "../../../enforce/approvals/approval-command.js";
import { parseJson } from "../../../base/source/json.js";
import { quote } from "../../../base/text/escape.js";
import { didYouMean, nearest } from "../../../base/text/nearest.js";
import { defineCommand } from "../command.js";
import { jsonLine } from "../json-line.js";
import { print, say } from "../output.js";
import { ownIdentity } from "../own-identity.js";

export default defineCommand({
  usage: "approve ACTION --contract FILE [--args JSON]  |  aclint approve --reset-cadence --contract FILE",
  operands: [0, 1],
  flags: {
    contract: { value: "FILE", help: "The contract that the agent runs under, byte for byte" },
    args: { value: "JSON", help: "Approve only a call with exactly these arguments" },
    "reset-cadence": { help: "Sign a cadence reset in place of an approval" },
  },
  async run({ contract, args, "reset-cadence": reset }, [action]): Promise<0> {
    if (!contract) throw new Error("say which contract to sign for, with --contract FILE");
    if (reset && (action ?? args) !== undefined)
      throw new Error("--reset-cadence takes no action and no --args");
    if (!reset && action === undefined)
      throw new Error("name the action to approve, or pass --reset-cadence");
    const loaded = loadFile(contract);
    const command: ApprovalCommand =
      action === undefined ? { kind: "cadence_reset" } : approvalOf(loaded, action, args);

    // A key made now would be one that no enforcer knows.
    if (!hasIdentity()) throw new Error("there is no identity to sign with: run aclint identity new");
    const identity = await ownIdentity();
    print(jsonLine(signEnvelope(payloadOf(command, loaded.hash), identity)));
    const scope = args === undefined ? "ANY args (--args binds it)" : "exactly those args";
    const what = action === undefined ? "a cadence reset" : `one call to ${named(action)} with ${scope}`;
    say(`${identity.agentId} signed ${what}`);
    return 0;
  },
});

function approvalOf(loaded: Enforceable, action: string, args: string | undefined): ApprovalCommand {
  const scope = new CallEvaluator(loaded).scopeOf(action);
  if (!scope) {
    const names = allDeclarations(loaded.contract).flatMap(({ name, shortName }) => [
      name,
      shortName ?? name,
    ]);
    const advice = didYouMean(nearest(action, names));
    throw new Error(`the contract does not declare ${named(action)}${advice ? `; ${advice}` : ""}`);
  }
  if (scope.guarded.length === 0) throw new Error(`${named(action)} needs no approval under this contract`);
  if (args === undefined) return { kind: "approval", action };
  // JSON.parse would round a long id, and sign another than the one typed.
  const reading = readJson(args);
  if ("fault" in reading)
    throw new Error(`--args must be JSON, such as '{"amount": 1200}', not ${quote(args)}`);
  // Of a repeated key the signer may read one value and sign the other, and NaN cannot be printed as signed.
  const [fault] = parseJson(args).faults;
  if (fault) throw new Error(`--args must be strict JSON: ${fault.message}`);
  return { kind: "approval", action, args: reading.value };
}
