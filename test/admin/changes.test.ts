import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isOn, switchTools } from '../../src/admin/changes/tools.ts';
import { itemsOf, placeNamed, principalNamed } from '../../src/admin/names.ts';

test('switching tools changes those alone, and never loses a setting', () => {
  const ids = ['s/a', 's/b', 's/*', 't/a'];
  const entry = fc.record({ enabled: fc.boolean(), guidance: fc.constant('kept') }, { requiredKeys: [] });
  const written = fc.dictionary(fc.constantFrom(...ids), entry);
  const guided = (tools) => Object.keys(tools).filter((id) => tools[id].guidance);
  const property = fc.property(written, fc.constantFrom(...ids), fc.boolean(), (before, switched, on) => {
    const tools = structuredClone(before);
    switchTools({ bots: { main: { tools } } }, 'main', [switched], on);
    for (const id of [...ids, 's/later']) {
      const isCovered = id === switched || (switched === 's/*' && id.startsWith('s/'));
      expect(isOn(tools, id), id).toBe(isCovered ? on : isOn(before, id));
    }
    expect(guided(tools)).toEqual(guided(before));
  });
  fc.assert(property, { seed: 5, numRuns: 2000 });
});

test('people and places are read however they are typed', () => {
  const core = { platforms: ['slack', 'discord', 'telegram'] };
  const caller = {
    core,
    settings: { groups: { leads: [] } },
    person: { id: 'discord:1' },
    place: { channel: 'discord:7' },
  };
  const read = (named, typed) => itemsOf(typed).map((item) => named(item, caller));
  expect(read(principalNamed, 'Me, <@!2><@&3> 4 Slack:U5 group:leads admins').join(' ')).toBe(
    'discord:1 discord:2 discord:role:3 discord:4 slack:U5 group:leads admins',
  );
  expect(read(placeNamed, 'here <#8> telegram:-100 direct').join(' ')).toBe('discord:7 discord:8 telegram:-100 direct');
});
