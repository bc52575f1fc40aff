import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A stretch of network in front of the test's own server, which can be cut and mended. */
export async function startRelay(url) {
  const { hostname, port } = new URL(url);
  const sockets = new Set();
  let broken = false;
  const relay = createServer((near) => {
    if (broken) return near.destroy();
    const far = connect(Number(port), hostname);
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) sockets.add(socket.on("error", () => (near.destroy(), far.destroy())));
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    broken = true;
    for (const socket of sockets) socket.destroy();
  };
  return {
    url: `http://127.0.0.1:${relay.address().port}/`,
    cut,
    mend: () => (broken = false),
    close: () => (cut(), relay.close()),
  };
}
