// The bot that a team would write for itself with Bolt and the AI SDK. It keeps everything in memory.
import { createMCPClient } from '@ai-sdk/mcp';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { App } from '@slack/bolt';
import { stepCountIs, streamText } from 'ai';

const { env } = process;
const model = createOpenAICompatible({ name: 'bench', baseURL: env.OPENAI_BASE_URL }).chatModel('fake');
const orders = await createMCPClient({ transport: { type: 'http', url: env.MCP_URL } });
const agent = { model, instructions: env.INSTRUCTIONS, tools: await orders.tools(), stopWhen: stepCountIs(12) };
const threads = new Map();

const app = new App({
  token: env.SLACK_BOT_TOKEN,
  signingSecret: env.SLACK_SIGNING_SECRET,
  clientOptions: { slackApiUrl: env.SLACK_API_URL },
});

app.event('app_mention', async ({ event: { ts, thread_ts = ts, text }, setStatus, sayStream }) => {
  await setStatus('is working on it');
  const messages = [...(threads.get(thread_ts) ?? []), { role: 'user', content: text }];
  const answer = streamText({ ...agent, messages });
  const reply = sayStream();
  for await (const chunk of answer.textStream) await reply.append({ markdown_text: chunk });
  await reply.stop();
  threads.set(thread_ts, messages.concat(await answer.responseMessages));
});

await app.start({ host: '127.0.0.1', port: Number(env.PORT) });
console.log('Ready');
