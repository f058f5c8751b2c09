// A loopback proxy in front of the sandbox's real service, registered in a state folder of its own.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { join } from "node:path";

export async function startProxy(box) {
  const registered = JSON.parse(
    readFileSync(join(box.env.XDG_STATE_HOME, "opencode/service.json")),
  );
  const streams = new Set();
  const faults = [];
  const seen = [];
  const hooks = [];
  let mute = false;

  const server = createServer(async (request, response) => {
    const line = `${request.method} ${request.url}`;
    seen.push(line);
    const fault = faults.findLast(({ pattern }) => pattern.test(line));
    if (fault?.kind === "refuse") return response.destroy();
    const body = Buffer.concat(await request.toArray());
    if (fault?.kind === "late") {
      response.destroy();
      await fault.until;
    }
    for (const { pattern, hook } of hooks) if (pattern.test(line)) await hook();
    const { method, headers } = request;
    const upstream = forward(new URL(request.url, registered.url), { method, headers }, (reply) => {
      if (fault) return reply.resume().on("end", () => response.destroy());
      response.writeHead(reply.statusCode, reply.headers);
      const isStream = request.url === "/api/event";
      if (isStream) streams.add(response);
      reply.on("data", (chunk) => (isStream && mute) || response.write(chunk));
      reply.on("end", () => response.end()).on("error", () => response.destroy());
      response.on("close", () => {
        streams.delete(response);
        upstream.destroy();
      });
    });
    upstream.on("error", () => response.destroy()).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const registration = JSON.stringify({ ...registered, url: `http://127.0.0.1:${port}` });
  const state = box.folder(`.proxy-${port}`, { "opencode/service.json": registration });

  return {
    env: { XDG_STATE_HOME: state },
    seen,
    /** The request never reaches the service. */
    refuse: (pattern) => faults.push({ kind: "refuse", pattern }),
    /** The service does the work, and its reply is lost. */
    loseReply: (pattern) => faults.push({ kind: "lose", pattern }),
    /** The connection breaks at once, and the request arrives when `until` resolves. */
    deliverLate: (pattern, until) => faults.push({ kind: "late", pattern, until }),
    /** Runs `hook` while the request is on its way. */
    before: (pattern, hook) => hooks.push({ pattern, hook }),
    /** The event stream stays open and carries nothing. */
    loseEvents: () => (mute = true),
    cutEvents() {
      faults.push({ kind: "refuse", pattern: /\/api\/event/ });
      for (const stream of streams) stream.destroy();
    },
    heal() {
      faults.length = hooks.length = 0;
      mute = false;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
