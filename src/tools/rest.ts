import { isObject, type Json } from '../support/json.ts';
import { type Connection, type Endpoint, httpFailure, ServerFailure } from './connection.ts';

/** Sends JSON, or a GET when there is no body. An answer that is not JSON comes back as a string. */
async function request(endpoint: Endpoint, path: string, body: object | undefined, signal: AbortSignal): Promise<Json> {
  const url = new URL(endpoint.url);
  url.pathname = `${url.pathname.replace(/\/$/, '')}/${path}`;
  const response = await endpoint.fetch(url, {
    method: body ? 'POST' : 'GET',
    headers: {
      accept: 'application/json',
      ...(body && { 'content-type': 'application/json' }),
      ...endpoint.credential.headers,
    },
    body: body && JSON.stringify(body),
    signal,
  });
  const text = await response.text();
  if (!response.ok) {
    const failure = httpFailure(response.status, text, response.headers);
    // A tool may run and then redirect to a page that fails.
    throw response.redirected ? new ServerFailure(failure.message, false, failure.status) : failure;
  }
  try {
    return JSON.parse(text);
  } catch {
    // Such as a proxy's sign-in page, which says nothing about the tool.
    if (response.redirected)
      throw new ServerFailure('The server redirected to a page. Check its url and auth settings.', false);
    return text;
  }
}

function toolsIn(answer: Json): Json[] {
  if (isObject(answer) && Array.isArray(answer.tools)) return answer.tools;
  throw new ServerFailure(
    'The server did not answer with a list of tools. Check its url and protocol settings.',
    false,
  );
}

function toResult(answer: Json) {
  if (!isObject(answer)) return { structuredContent: answer };
  if (Array.isArray(answer.content)) return answer;
  if (answer.error) return { isError: true, structuredContent: answer };
  return { structuredContent: 'result' in answer ? answer.result : answer };
}

export const restPaths = (endpoint: Endpoint): Connection => ({
  list: async (signal) => toolsIn(await request(endpoint, 'tools', undefined, signal)),
  call: async ({ name }, args, { signal }) =>
    toResult(await request(endpoint, `tools/${encodeURIComponent(name)}`, args, signal)),
  close: async () => {},
});

export const restCalls = (endpoint: Endpoint): Connection => ({
  list: async (signal) => toolsIn(await request(endpoint, 'tools/list', {}, signal)),
  call: async ({ name }, args, { signal }) =>
    toResult(await request(endpoint, 'tools/call', { name, arguments: args }, signal)),
  close: async () => {},
});
