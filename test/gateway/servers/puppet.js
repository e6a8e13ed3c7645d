// A server that a test plays: it joins its stdin and stdout to the test's socket, and leaves when that closes.
import { connect } from "node:net";

const socket = connect(process.argv[2]);
process.stdin.pipe(socket).pipe(process.stdout);
socket.on("error", () => undefined).on("close", () => process.stdout.write("", () => process.exit(3)));
