import { listenUdp, UDP_PORT } from "../../../beacon/udp.js";
import { defineCommand } from "../command.js";
import { listeningFlags, listenUntilStopped } from "../listening.js";

export default defineCommand({
  usage: "udp listen [options]",
  operands: [0, 0],
  flags: listeningFlags(UDP_PORT),
  run: (flags) =>
    listenUntilStopped(flags, {
      defaultPort: UDP_PORT,
      url: (authority) => `udp://${authority}`,
      listen: (inbox, host, port) => listenUdp({ ...inbox, host, port }),
    }),
});
