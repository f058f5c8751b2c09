// A loopback proxy in front of the sandbox's real service, registered in a state folder of its own. It
// follows the service through restarts, and passes for a live one while there is none.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { join } from "node:path";

/** `faultFor` is asked about each request that no standing fault matches. */
export async function startProxy(box, { faultFor = () => undefined } = {}) {
  const streams = new Set();
  const faults = [];
  const seen = [];
  const hooks = [];
  let flow = "open";
  let rewrite;

  function service() {
    const file = join(box.env.XDG_STATE_HOME, "opencode/service.json");
    const { url, password } = JSON.parse(readFileSync(file));
    return { url, authorization: `Basic ${btoa(`opencode:${password}`)}` };
  }

  async function relay(request, response) {
    const line = `${request.method} ${request.url}`;
    seen.push(line);
    const fault = faults.findLast(({ pattern }) => pattern.test(line)) ?? faultFor(line);
    if (fault?.kind === "refuse") return response.destroy();
    const body = Buffer.concat(await request.toArray());
    if (fault?.kind === "late") response.destroy();
    if (fault?.kind === "late" || fault?.kind === "delay") await fault.until;
    for (const { pattern, hook } of hooks) if (pattern.test(line)) await hook();

    const { url, authorization } = service();
    const headers = { ...request.headers, authorization, "accept-encoding": "identity" };
    const options = { method: request.method, headers };
    const upstream = forward(new URL(request.url, url), options).end(body);
    upstream.on("error", () => response.destroy());
    const [reply] = await once(upstream, "response");
    reply.on("error", () => response.destroy());
    if (request.url === "/api/event" && !fault) return stream(reply, response, upstream);
    if (request.url === "/api/event") return [upstream, response].forEach((it) => it.destroy());

    const text = Buffer.concat(await reply.toArray());
    if (fault?.kind === "lose" || fault?.kind === "late") return response.destroy();
    if (fault?.kind === "stall") await fault.until;
    const { "content-type": type = "text/plain" } = reply.headers;
    response.writeHead(reply.statusCode, { "content-type": type });
    if (fault?.kind === "cut")
      response.write(text.subarray(0, text.length / 2), () => response.destroy());
    else response.end(rewrite && text.length > 0 ? rewrite(line, String(text)) : text);
  }

  function stream(reply, response, upstream) {
    const link = { response, held: [], silent: false };
    streams.add(link);
    response.writeHead(reply.statusCode, reply.headers);
    reply.on("data", (chunk) => {
      if (flow === "stalled") link.held.push(chunk);
      else if (flow === "open" && !link.silent) response.write(chunk);
    });
    reply.on("end", () => response.end());
    response.on("close", () => {
      streams.delete(link);
      upstream.destroy();
    });
  }

  const server = createServer((request, response) =>
    relay(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const registration = JSON.stringify({ url, pid: process.pid });
  const state = box.folder(`.proxy-${server.address().port}`, {
    "opencode/service.json": registration,
  });

  return {
    url,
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
    /** Every reply's text goes through `change`. */
    rewriteReplies: (change) => (rewrite = change),
    addEvent(event) {
      for (const { response } of streams) response.write(`data: ${JSON.stringify(event)}\n\n`);
    },
    /** The event stream stays open and carries nothing. */
    loseEvents: () => (flow = "lost"),
    /** Events wait, and arrive all at once on `heal`. */
    stallEvents: () => (flow = "stalled"),
    /** The streams that are open now carry nothing ever again. New ones work. */
    silenceStreams: () => streams.forEach((link) => (link.silent = true)),
    cutEvents() {
      faults.push({ kind: "refuse", pattern: /\/api\/event/ });
      for (const { response } of streams) response.destroy();
    },
    heal() {
      faults.length = hooks.length = 0;
      flow = "open";
      rewrite = undefined;
      for (const { response, held, silent } of streams) {
        for (const chunk of held.splice(0)) if (!silent) response.write(chunk);
      }
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
