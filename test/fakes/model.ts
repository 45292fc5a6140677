// A chat-completions server that answers from scripts, and refuses what the real providers refuse.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const MODEL_KEY = 'sk-right-key';

/** A step that calls tools, each as `[name, arguments]`. A name is matched by its end. */
export const calls = (...list) => ({ calls: list });

/** A step that fails. */
export const refusal = (status, message, headers = {}) => ({ status, message, headers });

export const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');

export async function startFakeModel() {
  const scripts = new Map();
  const violations = [];
  let callCount = 0;

  function problemWith({ messages, tools = [] }) {
    if (tools.length > 128) return 'too many tools';
    const badName = tools.find((tool) => !/^[\w-]{1,64}$/.test(tool.function.name));
    if (badName) return `bad tool name ${badName.function.name}`;
    if (messages.at(-1).role === 'assistant') return 'the last message is from the assistant';
    const ids = messages.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id);
    if (new Set(ids).size < ids.length) return 'a tool call id repeats';
    let unanswered = [];
    for (const message of [...messages, { role: 'end' }]) {
      if (message.role === 'tool') {
        if (!unanswered.includes(message.tool_call_id)) return 'a tool result has no call';
        unanswered = unanswered.filter((id) => id !== message.tool_call_id);
      } else if (unanswered.length > 0) return 'a tool call has no result';
      else unanswered = (message.tool_calls ?? []).map(({ id }) => id);
    }
  }

  async function nextStep(request) {
    const askedAt = request.messages.findLastIndex(({ role }) => role === 'user');
    const script = scripts.get(
      textOf(request.messages[askedAt])
        .match(/ticket\d+/g)
        ?.at(-1),
    );
    if (!script) return 'I have no script for that.';
    const since = request.messages.slice(askedAt + 1);
    const seen = {
      ...request,
      results: since.filter(({ role }) => role === 'tool').map(textOf),
      text: request.messages.map(textOf).join('\n'),
    };
    script.requests.push(seen);
    const step =
      script.steps[Math.min(since.filter(({ role }) => role === 'assistant').length, script.steps.length - 1)];
    return typeof step === 'function' ? step(seen) : step;
  }

  const server = createServer(async (incoming, response) => {
    const refuse = ({ status, message, headers }) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify({ error: { message } }));
    const request = await json(incoming).catch(() => undefined);
    if (!request) return;
    const key = incoming.headers.authorization?.slice('Bearer '.length);
    if (key !== MODEL_KEY) return refuse(refusal(401, `Incorrect API key provided: ${key}`));
    const problem = problemWith(request);
    if (problem) {
      violations.push(problem);
      return refuse(refusal(400, problem));
    }

    const step = await nextStep(request);
    if (step.status) return refuse(step);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const send = (delta, finish_reason = null, usage = undefined) =>
      response.write(
        `data: ${JSON.stringify({ id: 'c', model: request.model, choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`,
      );
    const chunks = typeof step === 'string' ? [step] : (step.chunks ?? []);
    for await (const content of chunks) send({ content });
    if (step.breakOff) return void setImmediate(() => response.destroy());
    for (const [index, [name, input, extra]] of (step.calls ?? []).entries()) {
      const offered = request.tools?.find((tool) => tool.function.name.endsWith(name))?.function.name ?? name;
      const call = { name: offered, arguments: typeof input === 'string' ? input : JSON.stringify(input) };
      send({ tool_calls: [{ index, id: `call_${++callCount}`, type: 'function', function: call, ...extra }] });
    }
    send({}, step.calls ? 'tool_calls' : 'stop', { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 });
    response.end('data: [DONE]\n\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/v1`;

  return {
    url,
    env: { ERRAND_MODEL: 'openai-compatible:fake', OPENAI_BASE_URL: url, OPENAI_API_KEY: MODEL_KEY },
    violations,
    /**
     * The steps of one turn: text, `calls(…)`, `refusal(…)`, `{ chunks }`, or a function of the request that gives one.
     * A message that holds the script's `cue` gets them in order, and the last one from then on.
     */
    script(...steps) {
      const script = { cue: `ticket${scripts.size + 1000}`, steps, requests: [] };
      scripts.set(script.cue, script);
      return script;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
