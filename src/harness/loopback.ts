/** `URL` has already turned every other spelling of these addresses, such as 127.1, into the ones here. */
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/;

/** Throws unless the URL's host is written as a loopback one. No name is looked up, because a name's address can change before it is used. */
export function refuseRemote(url: URL, allowRemote: boolean): void {
  if (allowRemote || LOOPBACK.test(url.hostname)) return;
  throw new Error(
    `${url.host} is not a loopback address; if that inbox is yours to test, add --allow-remote (in the Action, harness-allow-remote)`,
  );
}
