import { expect, test } from 'vitest';
import { startFakeSlack } from '../../fakes/slack.ts';
import { connect, urlOf } from '../../mcp/clients.ts';
import { deploy, postsWith } from '../../support/deployment.ts';
import { sizes } from '../support/figures.ts';
import { document, markdown, random, words } from '../support/text.ts';
import { ONCE, soon, stopwatch } from '../support/waits.ts';

const PLENTY = 1e6;
const MANY = { runs: 40, warmUps: 10 };

test('ingestion, and ask and search over MCP', async () => {
  const errand = await deploy({
    startPlatform: () => startFakeSlack({ mode: 'http' }),
    configure({ bots }) {
      const limits = { asksPerMinute: PLENTY, searchesPerMinute: PLENTY, botAsksPerMinute: PLENTY };
      for (const size of sizes(500)) bots[`of${size}`] = { mcp: { access: 'url', search: true }, limits };
    },
  });
  const time = await stopwatch('Knowledge and MCP', errand);

  for (const passages of sizes(500)) {
    const text = document(passages);
    const query = () => text.substr(Math.floor(random() * text.length * 0.9), 80);
    await time('Ingestion of an upload, by passages', passages, () => upload(errand, `of${passages}`, text), ONCE);

    for (const kind of ['SDK 1', 'SDK 2 in 2026']) {
      const { ask, search } = await connect(await urlOf(errand, `of${passages}`), { kind });
      const succeeds = async (call) => expect(await call).toMatchObject({ isError: false });
      const question = () => `${words(8)} ${errand.model.script(markdown(500)).cue}`;
      await time(`search, ${kind}`, passages, () => succeeds(search({ query: query() })), MANY);
      await time(`ask, ${kind}`, passages, () => succeeds(ask({ question: question() })), MANY);
    }
  }
});

async function upload({ platform }, bot, text) {
  const files = [{ name: `${bot}.md`, mediaType: 'text/markdown', data: Buffer.from(text) }];
  await platform.thread().say('admin', `knowledge add bot=${bot}`, { mention: 'bot', files });
  await soon(() => postsWith(platform.direct('admin'), new RegExp(`${bot}\\.md.*ready`)).length > 0);
}
