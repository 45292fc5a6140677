// The client that the conformance suite starts: Errand's toolbox and sign-in, with this script as the person.
// It calls every tool on offer, signs in when a call waits for that, and takes the defaults in a form.
import { randomBytes } from 'node:crypto';
import { runProcess } from '../dist/bin/cli/process.js';
import { connect } from '../dist/src/accounts/connect.js';
import { contentOf, fieldsOf } from '../dist/src/accounts/question-form.js';
import { beginSignIn, finishSignIn } from '../dist/src/accounts/sign-in.js';
import { openCore } from '../dist/src/open-core.js';
import { settingsSchema } from '../dist/src/settings/schema.js';
import { ANSWER_VERB, inquiryIn } from '../dist/src/tools/ask.js';
import { requireServer } from '../dist/src/tools/server.js';

const PERSON = 'ci:person';
/** More than the suite allows, so that it is Errand that must stop asking. */
const PATIENCE = 6;

const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context = '{}' } = process.env;
const { client_id: clientId, client_secret: clientSecret, toolCalls } = JSON.parse(context);
// The suite expects the client's metadata document at this address. Nothing is sent to it.
Object.assign(process.env, {
  ERRAND_ALLOW_HOSTS: 'localhost,127.0.0.1',
  ERRAND_PUBLIC_URL: 'https://conformance-test.local',
});

const name = `s${randomBytes(6).toString('hex')}`;
const auth = scenario.startsWith('auth/') ? { type: 'oauth', clientId, clientSecret } : { type: 'none' };
const settings = settingsSchema.parse({
  servers: { [name]: { url: process.argv.at(-1), protocol: 'mcp', auth } },
  bots: { main: { tools: { [`${name}/*`]: {} } } },
});
const named = requireServer(name, settings);

const sampleFor = ({ properties = {}, required = [] }) =>
  Object.fromEntries(
    required.map((key) => [key, { number: 2, integer: 2, boolean: true }[properties[key]?.type] ?? 'text']),
  );

await runProcess([], async (surroundings) => {
  const core = await openCore(surroundings);
  const offered = async () => (await core.toolbox.toolsOf(settings.bots.main, settings)).tools;

  async function meet(need) {
    if (need.verb === ANSWER_VERB) {
      const [[, question]] = inquiryIn(core.vault, need).asked;
      const needed = fieldsOf(question).filter(({ optional }) => !optional);
      return {
        action: 'accept',
        content: contentOf(question, Object.fromEntries(needed.map(({ name }) => [name, '0']))),
      };
    }
    const { url, pending } = await beginSignIn(core, named, 'shared', 'state');
    const callback = (await core.outbound.guarded(url, { redirect: 'manual' })).headers.get('location');
    await connect(
      core,
      named,
      'shared',
      PERSON,
      await finishSignIn(core, named, pending, new URL(callback).searchParams),
    );
    return null;
  }

  async function call(tool, args = sampleFor(tool.offer.inputSchema)) {
    const context = { id: 'call', requester: PERSON, signal: surroundings.stopping, onProgress() {}, ask: meet };
    let outcome = await tool.call(args, context);
    for (let round = 0; outcome.status === 'waiting' && round < PATIENCE; round++) {
      const { need } = outcome;
      outcome = await tool.call(args, { ...context, resumed: { need, answer: await meet(need) } });
    }
    console.log(tool.id, outcome);
  }

  console.log(await core.toolbox.refresh(settings));
  const isSignIn = ({ id }) => id === `${name}/sign_in`;
  if (auth.type === 'oauth' && (await offered()).every(isSignIn)) await call((await offered())[0]);
  const tools = (await offered()).filter((tool) => !isSignIn(tool));
  for (const tool of tools) {
    const given = toolCalls?.filter((each) => tool.id === `${name}/${each.name}`) ?? [{}];
    for (const each of given) await call(tool, each.arguments);
  }
});
