import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { afterAll, describe, expect, test } from 'vitest';
import { japanesePage, pdf, SCANNED_PAGE } from '../documents/fixtures.ts';
import { startFakeSlack } from '../fakes/slack.ts';
import { gate, shown, useDeployment } from '../support/deployment.ts';
import { until } from '../support/errand.ts';
import { startSite } from './site.ts';

const site = await startSite();
afterAll(site.close);

const handbook = (name = '') => join(errand.options.cwd, 'handbook', name);
const errand = useDeployment({
  startPlatform: () => startFakeSlack({ mode: 'http' }),
  configure({ admins, bots }, { options, platform }) {
    admins.push(platform.people.bob);
    const folder = join(options.cwd, 'handbook');
    mkdirSync(join(folder, 'people'), { recursive: true });
    writeFileSync(join(folder, 'returns.md'), '# Returns\n\n## Damaged goods\n\nWe refund damaged parcels in 14 days.');
    writeFileSync(join(folder, 'people/leave.txt'), 'Everyone has thirty days of holiday.');
    writeFileSync(join(folder, '.secrets.txt'), 'The vault combination is 4711.');
    Object.assign(bots, { hr: { knowledge: [folder] }, web: {}, pages: {}, brief: {} });
  },
});

const command = async (text, who = 'admin') => (await errand.platform.thread().command(who, `knowledge ${text}`)).text;
// Another admin looks, since a direct message about some other test's source would pass for part of the reply.
const search = (bot, query) => command(`search bot=${bot} ${query}`, 'bob');
/** A search makes do with an index that is still catching up. */
const finds = (bot, query, text) => until(async () => expect(await search(bot, query)).toMatch(text));
const listed = (bot, text) => until(async () => expect(await command(`list ${bot}`, 'bob')).toMatch(text));
const told = (text) => shown(errand.platform.direct('admin'), text);

async function upload(name, data, words = '') {
  const chat = errand.platform.thread();
  const files = [{ name, mediaType: 'application/octet-stream', data: Buffer.from(data) }];
  await chat.say('admin', `knowledge add ${words}`, { mention: 'bot', files });
  return chat;
}

describe.concurrent('knowledge in chat', () => {
  test('a folder from the config file is found by its own bot alone, without hidden files or paths', async () => {
    await listed('hr', 'ready, 2 passages from 2 files');
    await finds('hr', 'how are damaged parcels refunded?', 'We refund damaged parcels in 14 days.');
    const found = await search('hr', 'how are damaged parcels refunded?');
    expect(found).toContain('Returns > Damaged goods');
    expect(found).not.toMatch(/holiday|handbook/);
    expect(await search('hr', 'vault combination')).toContain('Nothing');
    expect(await search('hr', 'How many days does a penguin sit on its eggs?')).toContain('Nothing');
    expect(await search('main', 'damaged parcels')).not.toContain('14 days');
  });

  test('takes no path, no host that is not allowed, and nothing from a member', async () => {
    expect(await command(`add ${handbook()}`)).toContain('Paths work only in the config file and the shell');
    expect(await command(`add ${site.url}/any`, 'alice')).toContain('Only an Errand admin');
    expect(await command(`add ${site.url.replace('127.0.0.1', 'localhost')}/private`)).toContain('ERRAND_ALLOW_HOSTS');
    expect(site.requests).not.toContain('/private');
  });

  test.for([
    ['nul.md', '# Wom\0bats\n\nWombats dig\0 burrows.', 'wombat', 'Wombats dig burrows.'],
    ['wide.txt', iconv.encode('请在七天内申请退款', 'utf16le', { addBOM: true }), '退款', '请在七天内申请退款'],
    ['legacy.txt', iconv.encode('请在七天内申请退款', 'gbk'), '怎么申请退款', '请在七天内申请退款'],
    ['half.pdf', pdf([SCANNED_PAGE, japanesePage('返金は七日以内です')]), '返金', 'page 2'],
  ])('%s is read from a message, and its sender is told', async ([name, data, query, expected]) => {
    await upload(name, data);
    const { text } = await told(new RegExp(`${name}.+ready, 1 passage`));
    expect(text.includes('No text was found on page 1')).toBe(name === 'half.pdf');
    await finds('main', query, new RegExp(`(${name}|Wombats).*${expected}`, 's'));
  });

  test.for([
    ['scan.pdf', pdf([SCANNED_PAGE]), 'it has no text'],
    ['photo.png', 'x', 'its format is not supported'],
    ['huge.txt', Buffer.alloc(26 * 2 ** 20, 'a'), 'larger than 25 MB'],
  ])('%s is refused with the reason', async ([name, data, reason]) => {
    const chat = await upload(name, data);
    const everything = () => JSON.stringify([chat.posts(), errand.platform.direct('admin').posts()]);
    await until(() => expect(everything()).toContain(reason));
    expect(await command('list', 'bob')).not.toContain(name);
  });

  test('a page keeps its content through a failed refresh, changes with a good one, and can be removed', async () => {
    const url = `${site.url}/hours`;
    site.pages['/hours'] = '<title>Hours</title><p>The kiosk opens at nine.';
    await command(`add ${url} bot=web`);
    await told(/hours.+ready/);
    await finds('web', 'kiosk', url);

    site.pages['/hours'] = 500;
    await command('refresh bot=web');
    await told(/hours.+failed.+answered 500.+still have/);
    expect(await search('web', 'kiosk')).toContain('opens at nine');

    site.pages['/hours'] = '<p>The kiosk opens at ten.';
    await listed('web', 'failed');
    await command(`refresh ${url} bot=web`);
    await listed('web', 'ready, 1 passage.');
    await finds('web', 'kiosk', /^(?!.*nine).*opens at ten/s);

    await command(`remove ${url} bot=web`);
    expect(await search('web', 'kiosk')).toContain('no knowledge');
  });

  test('an address with a key in it is not shown with its passages', async () => {
    site.pages['/signed?token=hush'] = '<p>Narwhals have one tusk.';
    await command(`add ${site.url}/signed?token=hush`);
    await told(/signed.+ready/);
    await finds('main', 'narwhal', /^(?!.*hush).*one tusk/s);
  });

  test('a sitemap index is read up to its page limit and on its own site, and keeps its pages through a bad reading', async () => {
    const slow = gate();
    const entry = (url) =>
      `<url><loc><![CDATA[${url}]]></loc><image:image><image:loc>/pic</image:loc></image:image></url>`;
    const elsewhere = `${site.url.replace('127.0.0.1', 'localhost')}/stray`;
    Object.assign(site.pages, {
      '/sitemap.xml': `\ufeff<?xml version="1.0"?><!-- <b> --><sitemapindex>
        <sitemap><loc>${site.url}/sitemap.xml</loc></sitemap><sitemap><loc> ${site.url}/part.xml.gz </loc></sitemap>
      </sitemapindex>`,
      '/part.xml.gz': gzipSync(`<urlset>${[elsewhere, '/a', '/a', '/b', '/gone', '/d'].map(entry).join('')}</urlset>`),
      '/a': '<p>Aardvarks eat ants.',
      '/b': () => slow.opened.then(() => '<p>Badgers eat worms.'),
    });
    await command(`add ${site.url}/sitemap.xml pages=3 bot=pages`);
    await listed('pages', /reading, \d of 3 pages done/);
    slow.open();
    await told(/2 passages from 2 pages.+limit of 3 pages.+1 link to other sites.+404 for \/gone/s);
    await finds('pages', 'badger', `${site.url}/b`);
    expect(site.requests.filter((path) => ['/d', '/pic', '/stray'].includes(path))).toEqual([]);

    const index = site.pages['/sitemap.xml'];
    site.pages['/sitemap.xml'] = 'We are back soon.';
    await command(`add ${site.url}/sitemap.xml pages=9 bot=pages`);
    await listed('pages', /pages=9.+failed.+in place of the sitemap.+still have the 2 passages/);
    expect(await search('pages', 'badger')).toContain('worms');

    site.pages['/sitemap.xml'] = index;
    site.pages['/part.xml.gz'] = gzipSync(`<urlset>${entry('/a')}</urlset>`);
    await command('refresh bot=pages');
    await listed('pages', 'ready, 1 passage.');
    expect(await search('pages', 'badger')).toContain('Nothing');
  });
});

test('a crash in the middle of a reading loses nothing, and a restart sees what changed in a folder', async () => {
  site.pages['/slow'] = () => gate().opened;
  await command(`add ${site.url}/slow bot=web`);
  await until(() => expect(site.requests).toContain('/slow'));
  const documents = async () => errand.sql(`SELECT id FROM "KnowledgeDocument" WHERE title = 'Returns'`);
  const unchanged = await documents();
  await errand.kill();

  site.pages['/slow'] = '<p>Sloths arrive eventually.';
  rmSync(handbook('people'), { recursive: true });
  writeFileSync(handbook('travel.md'), 'Trains are booked in second class.');
  await errand.start();
  await told(/slow.+ready/);
  await finds('web', 'sloth', 'Sloths arrive eventually.');
  await finds('hr', 'booking trains', 'second class');
  expect(await search('hr', 'holiday')).toContain('Nothing');
  expect(await documents()).toEqual(unchanged);
});

test("deleting a line removes its content, and a deleted bot's uploads go with it", async () => {
  await upload('plans.txt', 'The merger is in March.', 'bot=brief');
  await told(/plans.txt.+ready/);
  await errand.reconfigure(({ bots }) => {
    delete bots.brief;
    bots.hr.knowledge = [];
  });
  expect(await search('hr', 'damaged parcels')).toContain('no knowledge');
  expect(await errand.sql(`SELECT FROM "KnowledgePassage" WHERE text ~ 'merger|parcels'`)).toEqual([]);
});
