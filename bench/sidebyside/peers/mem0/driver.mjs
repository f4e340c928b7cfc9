// Answers each JSON request on standard input with a list of texts, as a bot that remembers with mem0.
import { createHash, randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { Memory } from "mem0ai/oss";
import OpenAI from "openai";

const { MODEL_URL, OPENAI_BASE_URL, DIMENSIONS, PERSONA } = process.env;
const user = "ada";
const openai = new OpenAI({ baseURL: MODEL_URL });
const memory = new Memory({
  llm: { provider: "openai", config: { baseURL: MODEL_URL } },
  embedder: { provider: "openai", config: { baseURL: OPENAI_BASE_URL, embeddingDims: Number(DIMENSIONS) } },
});

async function search(query) {
  const { results } = await memory.search(query, { filters: { user_id: user }, topK: 10 });
  return results.map((hit) => hit.memory);
}

async function turn(text) {
  const said = { role: "user", content: text };
  const system = { role: "system", content: [PERSONA, "You remember:", ...(await search(text))].join("\n") };
  const { choices } = await openai.chat.completions.create({ model: "instant", messages: [system, said] });
  const { results } = await memory.add([said, choices[0].message], { userId: user });
  if (results.length !== 1) throw new Error("mem0 did not keep the scripted note");
  return [choices[0].message.content];
}

// add() takes minutes over a large history, so this writes the same rows in batches.
async function fill(texts) {
  const rows = texts.map((data) => ({
    user_id: user,
    data,
    hash: createHash("md5").update(data).digest("hex"),
    textLemmatized: data.replace(".", ""),
    createdAt: new Date().toISOString(),
  }));
  await memory.vectorStore.insert(await memory.embedder.embedBatch(texts), texts.map(() => randomUUID()), rows);
  return [];
}

// Its stores open in the background, and any call waits for them.
await memory.history(randomUUID());
console.log("[]");
for await (const line of createInterface({ input: process.stdin })) {
  const [[kind, argument]] = Object.entries(JSON.parse(line));
  console.log(JSON.stringify(await { turn, search, fill }[kind](argument)));
}
