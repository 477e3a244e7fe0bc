// An OpenID Connect provider for the tests, on a free port of this machine. It prints its address.
// Its sign-in form takes any name and password. PUT /people/NAME sets the claims that it then makes of that name.
// Arguments: the folder in which oidc-provider is installed, and the address to which it may send a browser back.
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";

const [folder, callback] = process.argv.slice(2);
const { default: Provider } = await import(createRequire(`${folder}/`).resolve("oidc-provider"));

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const people = new Map();
const answer = new Provider(issuer, {
  clients: [{ client_id: "upcard", client_secret: "secret", redirect_uris: [callback] }],
  claims: { openid: ["sub"], email: ["email", "email_verified"], profile: ["preferred_username"] },
  pkce: { required: () => true },
  findAccount: (context, sub) => ({ accountId: sub, claims: () => ({ sub, ...people.get(`/people/${sub}`) }) }),
}).callback();

server.on("request", async (request, response) => {
  if (!request.url.startsWith("/people/")) return answer(request, response);
  people.set(request.url, await json(request));
  response.end();
});
console.log(issuer);
