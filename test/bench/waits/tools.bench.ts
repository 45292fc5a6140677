import { onTestFinished, test } from 'vitest';
import { calls } from '../../fakes/model.ts';
import { startFakeSlack } from '../../fakes/slack.ts';
import { startToolServer } from '../../fakes/tool-server.ts';
import { deploy, report } from '../../support/deployment.ts';
import { format, sizes } from '../support/figures.ts';
import { words } from '../support/text.ts';
import { appears, ONCE, stopwatch } from '../support/waits.ts';

const kilobytes = (value) => `${format(JSON.stringify(value).length / 1000)} kB`;

function inventTools(count) {
  const field = (_, n) => [`field_${n}`, { type: 'string', description: words(10) }];
  const tool = (_, n) => {
    const inputSchema = { type: 'object', properties: Object.fromEntries(Array.from({ length: 5 }, field)) };
    return [`tool_${n}`, { description: words(30), inputSchema, run: () => 'It worked.' }];
  };
  return Object.fromEntries(Array.from({ length: count }, tool));
}

test('many tools', async () => {
  const errand = await deploy({ startPlatform: () => startFakeSlack({ mode: 'http' }) });
  const time = await stopwatch('Many tools', errand);

  for (const count of sizes(50)) {
    const tools = inventTools(count);
    const server = await startToolServer({ tools });
    onTestFinished(server.close);
    await errand.reconfigure((config) => {
      config.servers = { crm: { url: server.url } };
      config.bots.main.tools = { 'crm/*': { confirm: false, readOnly: true } };
    });

    let firstPrompt;
    /** The model searches for the tool if it was not offered. */
    function step(request) {
      if (request.results.length === 0) firstPrompt = [request.messages, request.tools];
      if (request.results.at(-1)?.includes('It worked.')) return report(request);
      const isOffered = request.tools.some((tool) => tool.function.name.endsWith('tool_0'));
      return calls(isOffered ? ['tool_0', {}] : ['find_tools', { query: tools.tool_0.description }]);
    }
    const turn = async () => appears((await errand.ask(step)).chat, 'It worked.');
    const note = () => `a first prompt of ${kilobytes(firstPrompt)}; all schemas are ${kilobytes(tools)}`;
    await time('The first turn, by tools', count, turn, ONCE);
    await time('A turn, by tools', count, turn, { runs: 30, warmUps: 20, note });
  }
});
