// This file is preloaded into programs whose servers would otherwise listen on every interface.
import dns from "node:dns";
import { Server } from "node:net";

const { listen } = Server.prototype;
const { lookup } = dns;

Server.prototype.listen = function (this: Server, port: number, ...rest: unknown[]) {
  // Binding to a host waits for a DNS look-up, even of an IP address. A program may read its port right after `listen`,
  // so the look-up is made synchronous.
  Object.assign(dns, { lookup: answerAtOnce });
  try {
    return Reflect.apply(listen, this, [port, "127.0.0.1", ...rest.filter((value) => typeof value === "function")]);
  } finally {
    Object.assign(dns, { lookup });
  }
};

function answerAtOnce(address: string, _options: unknown, done: (error: null, found: unknown[]) => void) {
  done(null, [{ address, family: 4 }]);
}
