// Stands for the user's own proxy and for every host behind it, on loopback. It connects to nothing but the model.
// Usage: internet.mjs FOLDER [MODEL], where FOLDER holds `site/HOST/PATH`, `site.key` and `site.pem`, and receives
// `internet.jsonl`. What has no file there goes to the scripted model at the address MODEL.
// It prints its address, and ends when its standard input closes.

import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import path from "node:path";

const [folder, model] = process.argv.slice(2);

function serve(request, response) {
  const { hostname, pathname, search } = new URL(request.url, `http://${request.headers.host}`);
  const entry = { host: hostname, path: pathname, login: request.headers.authorization };
  fs.appendFileSync(path.join(folder, "internet.jsonl"), `${JSON.stringify(entry)}\n`);
  const file = path.join(folder, "site", hostname, pathname.replace(/\/$/, "/index.html"));
  if (fs.statSync(file, { throwIfNoEntry: false })?.isFile()) {
    const type = file.endsWith(".html") ? "text/html" : "application/json";
    return response.writeHead(200, { "content-type": type }).end(fs.readFileSync(file));
  }
  if (!model) return response.writeHead(404).end();
  const { method, headers } = request;
  const passed = http.request(model + pathname + search, { method, headers }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  );
  request.pipe(passed.on("error", () => response.destroy()));
}

const [key, cert] = ["site.key", "site.pem"].map((name) => fs.readFileSync(path.join(folder, name)));
const [plain, secure] = [http.createServer(serve), https.createServer({ key, cert }, serve)];
// Codex tries a WebSocket first, and takes this for the sign to use plain requests.
secure.on("upgrade", (_, socket) => socket.end("HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n"));
const proxy = http.createServer(serve).on("connect", (request, socket) => {
  socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
  (request.url.endsWith(":80") ? plain : secure).emit("connection", socket);
});
proxy.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${proxy.address().port}`));
process.stdin.on("end", () => process.exit()).resume();
