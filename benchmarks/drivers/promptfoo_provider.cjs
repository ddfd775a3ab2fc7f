// Plays one whole conversation, and returns all its replies.
const http = require("node:http");

const agent = new http.Agent({ keepAlive: true });

// node:http takes less time for a request than fetch does.
const post = (url, body) =>
  new Promise((resolve, reject) => {
    const request = http.request(url, { method: "POST", agent }, (response) => {
      const chunks = [];
      response.on("data", (chunk) => chunks.push(chunk));
      response.on("end", () => resolve(Buffer.concat(chunks).toString()));
    });
    request.on("error", reject).end(JSON.stringify(body));
  });

module.exports = class {
  constructor({ config }) {
    this.url = config.url;
  }

  id() {
    return "stand-in";
  }

  async callApi(session, { vars }) {
    const output = [];
    for (const message of vars.messages.split("\n")) {
      output.push(JSON.parse(await post(this.url, { session, message })));
    }
    return { output };
  }
};
