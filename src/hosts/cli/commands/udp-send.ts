import { sendUdp } from "../../../beacon/udp.js";
import { defineCommand, type ExitStatus, wholeNumber } from "../command.js";
import { jsonLine } from "../json-line.js";
import { print } from "../output.js";
import { MESSAGE_FLAGS, RETRIES, signMessage } from "../sending.js";

export default defineCommand({
  usage: "udp send HOST PORT [options]",
  operands: [2, 2],
  flags: MESSAGE_FLAGS,
  async run(flags, [host = "", portText = ""]): Promise<ExitStatus> {
    if (host === "") throw new Error("HOST must not be empty");
    const port = wholeNumber("PORT", portText, 1, 65_535);
    const envelope = await signMessage(flags, `${host}:${port}`);
    await sendUdp(host, port, envelope, RETRIES);
    print(jsonLine(envelope));
    return 0;
  },
});
