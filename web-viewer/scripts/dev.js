// Serves the viewer from its source, made anew at each load of the page, and passes all else on to a running server.
//
//     npm run dev -- http://127.0.0.1:8080/ [PORT]

import { createServer, request } from "node:http";
import { connect } from "node:net";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import { bundler } from "./bundle.js";
import { generate } from "./generate.js";

const mediaTypes = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".woff2": "font/woff2" };
const policy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:";

export async function serveSource(serverUrl, port = 0) {
  const server = new URL(serverUrl);
  const { make, dispose } = await bundler({ minify: false });
  let files = await make();

  const front = createServer(async (incoming, reply) => {
    const name = new URL(incoming.url, server).pathname.slice(1) || "index.html";
    try {
      if (name === "index.html") files = await make();
    } catch (error) {
      return reply.writeHead(500, { "content-type": "text/plain" }).end(error.message);
    }
    if (!files.has(name)) return forward(incoming, reply, server);
    const type = mediaTypes[extname(name)] ?? "text/plain";
    reply.writeHead(200, { "content-type": type, "content-security-policy": policy }).end(files.get(name));
  });
  front.on("upgrade", (incoming, socket) => tunnel(incoming, socket, server));
  await new Promise((listening) => front.listen(port, "127.0.0.1", listening));

  const close = () => {
    front.close();
    front.closeAllConnections();
    return dispose();
  };
  return { url: `http://127.0.0.1:${front.address().port}/`, close };
}

function forward(incoming, reply, { hostname, port }) {
  const { method, url: path, headers } = incoming;
  const outgoing = request({ hostname, port, method, path, headers, agent: false }, (answer) => {
    answer.pipe(reply.writeHead(answer.statusCode, answer.headers));
  });
  outgoing.on("error", () => reply.destroy());
  reply.on("close", () => outgoing.destroy());
  incoming.pipe(outgoing);
}

function tunnel(incoming, socket, { hostname, port }) {
  const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${value}\r\n`);
  const far = connect(Number(port), hostname);
  far.write(`GET ${incoming.url} HTTP/1.1\r\n${headers.join("")}\r\n`);
  socket.pipe(far).pipe(socket);
  socket.on("error", () => far.destroy());
  far.on("error", () => socket.destroy());
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [serverUrl, port] = process.argv.slice(2);
  if (!serverUrl) throw new Error("give the address that `isqs serve` prints after `Viewer at`");
  generate();
  console.log(`Viewer at ${(await serveSource(serverUrl, Number(port ?? 0))).url}`);
}
