// Serves a folder over HTTPS on loopback, with the key.pem and cert.pem in it. Usage: https.mjs FOLDER.
// /insecure redirects to plain HTTP, and /endless never ends. It prints its address, and ends with its input.

import fs from "node:fs";
import https from "node:https";
import path from "node:path";
import { Readable } from "node:stream";

const file = (name) => path.join(process.argv[2], name);
const identity = { key: fs.readFileSync(file("key.pem")), cert: fs.readFileSync(file("cert.pem")) };

function* zeros() {
  while (true) yield Buffer.alloc(65536);
}

const server = https.createServer(identity, ({ url, headers }, response) => {
  if (url === "/insecure") return response.writeHead(302, { location: `http://${headers.host}/` }).end();
  if (url === "/endless") return Readable.from(zeros()).pipe(response);
  if (!fs.existsSync(file(url))) return response.writeHead(404).end();
  response.end(fs.readFileSync(file(url)));
});
server.listen(0, "127.0.0.1", () => console.log(`https://127.0.0.1:${server.address().port}`));
process.stdin.on("end", () => process.exit()).resume();
