/** Long work says where it is, for a host that has a person waiting. */
import { channel, subscribe } from "node:diagnostics_channel";

const progress = channel("aclint:progress");

export const workingOn = (file: string): void => progress.publish(file);

export const onProgress = (listener: (file: string) => void): void =>
  subscribe(progress.name, (file) => listener(String(file)));
